import { matchingPaths } from "../../../../platform/diffs/paths.ts";
import { codePaths } from "../entry.ts";

export type Language =
  "javascript" | "python" | "ruby" | "go" | "rust" | "jvm" | "c_like" | "shell";

const extensions: Record<Language, RegExp> = {
  javascript: /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/,
  python: /\.pyi?$/,
  ruby: /\.(?:rb|rake)$/,
  go: /\.go$/,
  rust: /\.rs$/,
  jvm: /\.(?:java|kts?|scala|groovy)$/,
  c_like: /\.(?:c|cc|cpp|cxx|h|hpp|m|mm|cs|swift|dart|php)$/,
  shell: /\.(?:sh|bash|zsh)$/,
};

/** Null for prose, data, settings, and the languages that no script knows. */
export function languageOf(path: string): Language | null {
  const found = Object.entries(extensions).find(([, pattern]) => pattern.test(path));
  return found ? (found[0] as Language) : null;
}

const matchesCode = matchingPaths(codePaths);

/** Program text, also in a language that no script knows. */
export function isCode(path: string): boolean {
  return languageOf(path) !== null || matchesCode(path);
}

const fixtureFolder =
  /(?:^|\/)(?:test[-_]?(?:data|files|cases|fixtures)|_*fixtures?_*|_*snapshots_*|_*mocks_*|corpus|golden|(?:tests?|specs?)\/(?:[^/]+\/){0,20}(?:resources|data|assets|samples))\//i;
const testFolder = /(?:^|\/)(?:(?:[^/]+[-_.])?(?:tests?|specs?)|__tests__|testing|e2e|cypress)\//i;
const testName =
  /(?:[._-](?:tests?|spec|cy)\.\w+|(?:^|\/)(?:test_[^/]+|conftest\.py|tests?\.\w+)|[a-z\d](?:Tests?|Spec|IT)\.\w+)$/;
const sampleFolder =
  /(?:^|\/)_?(?:docs?|documentation|examples?|samples?|demos?|sandbox|bench(?:es|marks?)?)\//i;

/** Input for tests, which may be wrong on purpose. */
export function isFixture(path: string): boolean {
  return fixtureFolder.test(path);
}

export function isTest(path: string): boolean {
  return isFixture(path) || testFolder.test(path) || testName.test(path);
}

export function isProse(path: string): boolean {
  return /\.(?:mdx?|markdown|rst|adoc|txt|org)$/i.test(path);
}

/** What runs for users, as opposed to tests, examples and documentation. */
export function isShipped(path: string): boolean {
  return !isTest(path) && !isProse(path) && !sampleFolder.test(path);
}
