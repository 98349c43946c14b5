import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fieldsOf, git } from "../git.ts";
import { programRules } from "./machine.ts";
import { isWithin, type Rule, rulesFor } from "./view.ts";

/** What git needs to read a repository. Hooks, logs and the rest may name a remote's password. */
const gitsData =
  /^(?:HEAD|objects|refs|packed-refs|reftable|index|sharedindex\..*|shallow|info|commondir|gitdir|lfs)$/;
const formatSettings =
  /^(?:core\.(?:repositoryformatversion|bare|worktree|filemode|symlinks|ignorecase|autocrlf|eol)|extensions\.(?:objectformat|refstorage))$/;
const credentialFile =
  /^(?:\.env(?:rc|[.-].*)?|\.dev\.vars.*|\.(?:npmrc|netrc|pypirc|yarnrc\.yml|git-credentials|secrets?)|(?:credentials|secrets?)(?:\.(?:json|toml|ya?ml))?|gha-creds-.*|id_(?:rsa|ecdsa|ed25519))$|\.(?:env|pem|key|p12|pfx|jks|tfvars|tfstate)$/;
const listing = ["-c", "core.fsmonitor=false", "ls-files", "-z"];
const installs = ["node_modules", "site-packages", "target", "__pycache__"];

/** A git configuration with only what says how the repository is stored. */
async function plainConfig(path: string): Promise<Rule> {
  const listed = fieldsOf(await git(dirname(path), "config", "--file", path, "--list", "-z"));
  const text = listed.flatMap((entry) => {
    const [key = "", value = "true"] = entry.split("\n");
    const [section, name] = key.split(".");
    return formatSettings.test(key) ? `[${section}]\n${name} = ${JSON.stringify(value)}\n` : [];
  });
  const harmless = !listed.some((entry) => /^(?:http|credential|url)\.|:\/\/[^/@]*@/.test(entry));
  return { path, access: "replace", text: text.join(""), harmless };
}

/** A store of objects, and those that it borrows from. */
export function objectStores(objects: string, known: string[] = []): string[] {
  if (known.includes(objects)) return [];
  const list = join(objects, "info/alternates");
  const others = existsSync(list) ? readFileSync(list, "utf8").split("\n").filter(Boolean) : [];
  const borrowed = (other: string) => objectStores(resolve(objects, other), [...known, objects]);
  return [objects, ...others.flatMap(borrowed)];
}

async function gitFolderRules(folder: string): Promise<Rule[]> {
  const data = readdirSync(folder).filter((name) => gitsData.test(name));
  const config = join(folder, "config");
  return [
    { path: folder, access: "hide" },
    ...rulesFor("read", [
      ...data.map((name) => join(folder, name)),
      ...objectStores(join(folder, "objects")),
    ]),
    ...(existsSync(config) ? [await plainConfig(config)] : []),
  ];
}

/** Where a link among the installed packages leads, if that is a folder of packages too. */
function linkedInstalls(checkout: string): Rule[] {
  const modules = join(checkout, "node_modules");
  const entries = existsSync(modules) ? readdirSync(modules, { withFileTypes: true }) : [];
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => name);
  const targets = [modules, ...links.map((name) => join(modules, name))].flatMap(
    (path) => (existsSync(path) && /^.*?\/node_modules(?=\/|$)/.exec(realpathSync(path))) || [],
  );
  const pythons = [".venv", "venv"]
    .map((name) => join(checkout, name))
    .filter(
      (folder) =>
        existsSync(join(folder, "pyvenv.cfg")) &&
        !isWithin(realpathSync(folder), realpathSync(checkout)),
    );
  const outside = [...new Set(targets)].filter((path) => !isWithin(path, realpathSync(checkout)));
  return rulesFor("read", [...outside, ...pythons]);
}

/** What must be hidden or added when a checkout is shown, down through the repositories inside it. */
export async function checkoutRules(checkout: string): Promise<Rule[]> {
  const [folders, untracked, staged] = await Promise.all([
    git(checkout, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir"),
    git(checkout, ...listing, "--others", ...installs.map((name) => `--exclude=${name}`)),
    existsSync(join(checkout, ".gitmodules")) ? git(checkout, ...listing, "--stage") : "",
  ]);
  const others = fieldsOf(untracked);
  const inner = [
    ...others.filter((path) => path.endsWith("/")),
    ...fieldsOf(staged).flatMap((entry) => /^160000 [^\t]*\t(.*)/s.exec(entry)?.[1] ?? []),
  ].filter((path) => existsSync(join(checkout, path, ".git")));
  const here = (path: string): string => resolve(checkout, path);
  const pythons = others.filter((path) => basename(path) === "pyvenv.cfg").map(dirname);

  const nested = await Promise.all([
    ...[...new Set(folders.trimEnd().split("\n"))].map(gitFolderRules),
    ...inner.map((path) => checkoutRules(here(path))),
  ]);
  return [
    ...linkedInstalls(checkout),
    ...pythons.flatMap((folder) => programRules(here(`${folder}/bin/python`))),
    ...rulesFor("hide", others.filter((path) => credentialFile.test(basename(path))).map(here)),
    ...nested.flat(),
  ];
}
