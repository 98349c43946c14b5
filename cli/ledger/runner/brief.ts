import { existsSync, globSync } from "node:fs";
import { join } from "node:path";
import type { Packet } from "../../../core/ledger/packets/packet.ts";
import { bytesOf, quoted, section } from "../../../core/ledger/packets/prompt.ts";
import { counted } from "../../../core/platform/wording.ts";
import { shellWords } from "../../platform/terminal.ts";
import { testTools } from "../../proof/tools/index.ts";
import { manifestIn } from "../../proof/tools/node/script.ts";
import type { Runner } from "./runner.ts";
import type { Worktree } from "./worktree.ts";

const commandsShown = 8;
const notPackages = /(?:^|\/)(?:node_modules|vendor|venv|target|testdata|fixtures|examples?)$/;

function commandsAt(tree: string, folder: string): string[] {
  const has = (path: string): boolean => existsSync(join(tree, folder, path));
  const tools = testTools.filter((tool) => tool.tests(tree, folder));
  return [...Map.groupBy(tools, ({ language }) => language)].flatMap(([language, [tool]]) => {
    const environment =
      language === "python" && [".venv", "venv"].find((name) => has(`${name}/bin`));
    const command = `${environment ? `${environment}/bin/` : ""}${tool?.command()}`;
    const scripted = language === "javascript" && manifestIn(join(tree, folder))?.scripts?.test;
    const options = scripted ? " (with any options that package.json's test script gives it)" : "";
    return `${folder && `cd ${shellWords([folder])} && `}${command}${options}`;
  });
}

/** Those of the repository's root or, if it has none, of the packages near it. */
export function testCommandsIn(tree: string): string[] {
  const own = commandsAt(tree, "");
  if (own.length > 0) return own;
  const folders = globSync(["*/", "*/*/"], {
    cwd: tree,
    exclude: (path) => notPackages.test(path),
  });
  return folders
    .sort()
    .flatMap((folder) => commandsAt(tree, folder))
    .slice(0, commandsShown);
}

/** In a container git does not work, and Assay may not be there. */
export function proveRounds({ container, options }: Runner): number {
  return container ? 0 : options.proveRounds;
}

export function proveCommand({ options: { test } }: Runner, checks: string[]): string[] {
  const named = [...new Set(checks)].flatMap((check) => ["--check", check]);
  return ["assay", "prove", ...(test ? ["--test", test] : []), ...named];
}

function machineSection(runner: Runner, { criteria }: Packet, tree: string): string {
  const { options, container } = runner;
  const commands = options.test ? [options.test] : testCommandsIn(tree);
  const checks = criteria.flatMap(({ check }) => check ?? []);
  const rounds = proveRounds(runner);
  return section("On this machine", [
    "A runner started you, in a checkout of your own. Nobody can answer questions.",
    ...commands.map((command) => `- Run the tests: ${command}`),
    commands.length === 0 && "- No test tool was found. Use the one that the repository's CI runs.",
    container
      ? "- Git and assay prove do not work here."
      : `- Before you finish, run this and mend what it finds: ${shellWords(proveCommand(runner, checks))}`,
    "- Leave your work in the files, and exit. The runner commits every file that git does not ignore, pushes, and opens any pull request. Do not push, and remove your scratch files.",
    rounds > 0 &&
      `- First it runs assay prove and a scripted review, and starts you again with their findings, at most ${counted(rounds, "time")}.`,
  ]);
}

function findingsSection(findings: string[]): string {
  const lead = section("You have worked on this already", [
    "Your work is in the files. Before pushing it, the runner found what follows. Mend what is right, and leave what is not: a check may name a CI job or guard old behaviour, and a break may change nothing. Then give your claims again, and exit.",
  ]);
  return lead + quoted("findings", findings.join("\n"));
}

function fits({ options }: Runner, brief: string): boolean {
  return bytesOf(brief) <= (options.contextBytes ?? Infinity);
}

/** The packet's prompt, and what only this machine knows, as far as the agent's context allows. */
export async function briefOf(runner: Runner, packet: Packet, worktree: Worktree): Promise<string> {
  const earlier = await worktree.earlierWork(packet).catch(() => "");
  const parts = [
    machineSection(runner, packet, worktree.folder),
    earlier &&
      section("What is already there", ["The checkout has this work of earlier attempts."]) +
        quoted("commits and files", earlier),
  ];
  return parts.reduce(
    (brief, part) => (fits(runner, brief + part) ? brief + part : brief),
    packet.prompt,
  );
}

/** With as many of the findings as fit. Null if none does. */
export function briefWith(runner: Runner, brief: string, findings: string[]): string | null {
  const briefs = findings.map((_, last) => brief + findingsSection(findings.slice(0, last + 1)));
  return briefs.findLast((each) => fits(runner, each)) ?? null;
}
