import { dirname, extname } from "node:path/posix";
import { hasBinaryName, skipReason } from "../../core/platform/diffs/paths.ts";
import type { BreakLanguage } from "../../core/proof/breaks/break.ts";
import { roleOf } from "../../core/proof/files.ts";
import type { Changed } from "./change.ts";
import { testTools } from "./tools/index.ts";
import type { TestTool } from "./tools/tool.ts";

/** What the engine needs of a tool. One that is `blind` runs plain code, and cannot tell what a test reaches. */
export type Runner = Pick<TestTool, "name" | "command" | "open"> &
  Partial<Pick<TestTool, "language">> & { blind?: true };

export interface Package {
  folder: string;
  tool: Runner;
  files: Changed[];
}

const extensions: Record<BreakLanguage, string[]> = {
  javascript: [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"],
  python: [".py"],
  go: [".go"],
  rust: [".rs"],
  java: [".java"],
};

export function languageOf(path: string): BreakLanguage | undefined {
  const languages = Object.keys(extensions) as BreakLanguage[];
  return languages.find((language) => extensions[language].includes(extname(path)));
}

const otherSource = /\.(?:rb|php|cs|fs|c|cc|cpp|kt|scala|swift|exs?|erl|hs|dart|lua|pl|zig|clj)$/;
/** Only a type checker reads these. */
const typeTest = /(?:\.(?:test-d|spec-d|tst)|(?:^|\/)test-d\/[^/]+)\.[cm]?tsx?$/;
const outsideTests = /^(?:\.(?:github|gitea|forgejo|gitlab|circleci|changeset|vscode)|docs?\/)/;
const housekeeping =
  /(?:^|\/)(?:[A-Z_-]+|\.(?:editorconfig|git\w+|mailmap|(?:pre-commit|prettier|eslint|readthedocs|golangci)[^/]*)|biome\.jsonc?)$/;
const versionLine = /^\s*(?:$|"?version\b|<version>|"[^"]+": "[\^~]?\d)/;

/** Prose, pictures, lockfiles and version numbers decide nothing that a proof can try. */
export function bearsOnTests(file: Changed): boolean {
  const role = roleOf(file.path);
  if (role === "test") return true;
  if (role === "prose" || outsideTests.test(file.path) || hasBinaryName(file.path)) return false;
  if (housekeeping.test(file.path)) return false;
  if (role === "code") return skipReason(file.path) !== "lockfile";
  const lines = file.hunks.flatMap((hunk) => hunk.lines);
  return lines.length === 0 || !lines.every(({ text }) => versionLine.test(text));
}

function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === "." ? [""] : [folder, ...foldersAbove(folder)];
}

/** Each file goes to the nearest package above it whose tool tests its language. */
export function packagesOf(
  checkout: string,
  files: Changed[],
  command = "",
): { packages: Package[]; strays: Changed[] } {
  const known = new Map<string, Package[]>();
  const packagesAt = (folder: string): Package[] => {
    const found =
      known.get(folder) ??
      testTools
        .filter((tool) => tool.tests(checkout, folder, command))
        .filter((tool, at, all) => all.findIndex((one) => one.language === tool.language) === at)
        .map((tool) => ({ folder, tool, files: [] }));
    known.set(folder, found);
    return found;
  };

  const strays: Changed[] = [];
  for (const file of files) {
    const language = languageOf(file.path);
    const fitting = (folder: string) =>
      packagesAt(folder).filter(({ tool }) => !language || tool.language === language);
    const nearest = foldersAbove(file.path).find((folder) => fitting(folder).length > 0);
    // Tests may hold code of any language as a fixture.
    const foreign = otherSource.test(file.path) && roleOf(file.path) === "code";
    if (nearest === undefined || foreign || typeTest.test(file.path)) strays.push(file);
    else for (const owner of fitting(nearest)) owner.files.push(file);
  }
  return { packages: [...known.values()].flat().filter((one) => one.files.length > 0), strays };
}
