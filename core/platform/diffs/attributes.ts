import picomatch from "picomatch";
import { reviewLimits } from "../limits.ts";

/** What `.gitattributes` files say of a path. A field that they do not mention is missing. */
interface Attributes {
  generated?: boolean;
  vendored?: boolean;
  diff?: boolean;
}

export type AttributesOf = (path: string) => Attributes;

interface Rule {
  matches(text: string): boolean;
  /** Whether it is matched against the path, or only against the file's name. */
  wholePath: boolean;
  /** Text that every match holds. */
  literal: string;
  wildcards: number;
  says: Attributes;
}

const name = ".gitattributes";
const patternCharacters = 200;

/** Matching takes a path's length to the power of the pattern's wildcards, at worst. */
const stepsAtMost = 1e8;
const stepsToPassOver = 10;

/** What is said of every path once the steps are spent, so that nothing is hidden on a guess. */
const hidesNothing: Attributes = { generated: false, vendored: false };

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

/** Unlike in `.gitignore`, a pattern that names a folder does not cover the files in it. */
function ruleOf(line: string): Rule[] {
  const [written = "", ...words] = line.match(/"[^"]*"|\S+/g) ?? [];
  const pattern = written.replace(/^"(.*)"$/, "$1");
  const says = saidBy(words);
  if (/^(?:[#!]|\[attr\]|\/?$)|\/$/.test(pattern) || Object.keys(says).length === 0) return [];
  if (pattern.length > patternCharacters) return [];

  const glob = pattern.replace(/^\//, "").replace(/[()|]/g, "\\$&");
  const matches = picomatch(glob, { dot: true, nobrace: true, noextglob: true, windows: false });
  const literals = pattern.replace(/[[\\].*/, "").split(/[*?/]/);
  const [literal = ""] = literals.sort((a, b) => b.length - a.length);
  const wildcards = pattern.replace(/\/\*\*$/, "").match(/\*+/g)?.length ?? 0;
  return [
    {
      says,
      matches: (text) => matches(text),
      wholePath: pattern.includes("/"),
      literal,
      wildcards,
    },
  ];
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

  let steps = stepsAtMost;
  const lookUp = (path: string): Attributes => {
    const said: Attributes = {};
    const basename = path.slice(path.lastIndexOf("/") + 1);
    for (const file of attributesFilesAbove(path)) {
      const text = files.get(file);
      const below = path.slice(file.length - name.length);
      for (const rule of text ? rulesOf(file, text) : []) {
        const subject = rule.wholePath ? below : basename;
        const possible = subject.includes(rule.literal);
        steps -= stepsToPassOver + (possible ? subject.length ** rule.wildcards : 0);
        if (steps < 0) return hidesNothing;
        if (possible && rule.matches(subject)) Object.assign(said, rule.says);
      }
    }
    return said;
  };

  const known = new Map<string, Attributes>();
  return (path) => {
    const said = known.get(path) ?? (steps < 0 ? hidesNothing : lookUp(path));
    known.set(path, said);
    return said;
  };
}
