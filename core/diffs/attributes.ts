import picomatch from "picomatch";
import { reviewLimits } from "../limits/reviews.ts";

/** What `.gitattributes` files say of a path. A field that they do not mention is missing. */
export interface Attributes {
  generated?: boolean;
  vendored?: boolean;
  diff?: boolean;
}

export type AttributesOf = (path: string) => Attributes;

interface Rule {
  matches(path: string): boolean;
  says: Attributes;
}

const name = ".gitattributes";
const fields = new Map<string, keyof Attributes>([
  ["linguist-generated", "generated"],
  ["linguist-vendored", "vendored"],
  ["diff", "diff"],
]);

export const isAttributesFile = (path: string): boolean => `/${path}`.endsWith(`/${name}`);

/** The files that can speak of a path, from the top of the repository down. */
export function attributesFilesAbove(path: string): string[] {
  const folders = path.split("/").slice(0, -1).slice(0, reviewLimits.attributeFiles);
  return [name, ...folders.map((_, index) => [...folders.slice(0, index + 1), name].join("/"))];
}

function saidBy(words: string[]): Attributes {
  const says: Attributes = {};
  for (const word of words) {
    const [key = "", value] = (word === "binary" ? "-diff" : word).split("=");
    const field = fields.get(key.replace(/^[-!]/, ""));
    if (field) says[field] = key[0] === "!" ? undefined : key[0] !== "-" && value !== "false";
  }
  return says;
}

/** Each further wildcard multiplies the time that a path can take to match. */
function isCheap(pattern: string): boolean {
  const stars = (text: string): number => text.match(/\*+/g)?.length ?? 0;
  return (
    pattern.length <= 200 &&
    stars(pattern) <= 4 &&
    pattern.split("/").every((part) => stars(part) <= 2)
  );
}

/** Unlike in `.gitignore`, a pattern that names a folder does not cover the files in it. */
function ruleOf(line: string): Rule[] {
  const [written = "", ...words] = line.match(/"[^"]*"|\S+/g) ?? [];
  const pattern = written.replace(/^"(.*)"$/, "$1");
  const says = saidBy(words);
  if (/^(?:[#!]|\[attr\]|\/?$)|\/$/.test(pattern) || Object.keys(says).length === 0) return [];
  if (!isCheap(pattern)) return [];

  const glob = pattern.replace(/^\//, "").replace(/[()|]/g, "\\$&");
  const matches = picomatch(glob, { dot: true, nobrace: true, noextglob: true, windows: false });
  const basename = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
  return [{ says, matches: (path) => matches(pattern.includes("/") ? path : basename(path)) }];
}

/** `files` holds the text of each `.gitattributes`. Later lines and deeper files win, as in git. */
export function attributesIn(files: ReadonlyMap<string, string>): AttributesOf {
  const rulesIn = new Map<string, Rule[]>();
  const rulesOf = (file: string, text: string): Rule[] => {
    const lines = () => text.split("\n").filter((line) => /linguist-|diff|binary/.test(line));
    const rules = rulesIn.get(file) ?? lines().slice(-reviewLimits.attributeRules).flatMap(ruleOf);
    rulesIn.set(file, rules);
    return rules;
  };

  return (path) => {
    const said: Attributes = {};
    for (const file of attributesFilesAbove(path)) {
      const text = files.get(file);
      const below = path.slice(file.length - name.length);
      for (const { matches, says } of text ? rulesOf(file, text) : []) {
        if (matches(below)) Object.assign(said, says);
      }
    }
    return said;
  };
}
