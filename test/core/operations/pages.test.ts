import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { root } from "../../../cli/platform/launch/build.js";
import { addVerbs, jobs } from "../../../cli/verbs.ts";
import * as limits from "../../../core/platform/limits.ts";

const read = (path) => readFileSync(join(root, path), "utf8");
const cell = (text) => text.replaceAll("|", "\\|");

const units = [
  [/Bytes$/, [2 ** 20, "MiB"], [1024, "KiB"], [1, "bytes"]],
  [/Ms$/, [86_400_000, "days"], [3_600_000, "h"], [60_000, "min"], [1000, "s"], [1, "ms"]],
  [/Seconds$/, [86_400, "days"], [3600, "h"], [1, "s"]],
  [/[cC]haracters(Per\w+)?$/, [1, "characters"]],
  [/Days$/, [1, "days"]],
  [/Hours$/, [1, "h"]],
  [/Minutes$/, [60, "h"], [1, "min"]],
];

function amount(name, value) {
  const [, ...scales] = units.find(([suffix]) => suffix.test(name)) ?? [];
  const [size, unit] = scales.find(([step]) => value % step === 0) ?? [1, ""];
  return `${(value / size).toLocaleString("en")} ${value === size ? unit.replace(/days$/, "day") : unit}`.trim();
}

function section([group, values]) {
  const declared = read("core/platform/limits.ts").split(`export const ${group} `)[1];
  const rows = Object.entries(values).map(([name, value]) => {
    const comment = new RegExp(`/\\*\\*((?:(?!\\*/).)*)\\*/\\s*${name}:`, "s").exec(declared)?.[1];
    expect(comment, `${group} says what ${name} limits`).toBeDefined();
    return `| ${cell(comment.replaceAll(/\s*\n\s*\*?\s*/g, " ").trim())} | ${amount(name, value)} |`;
  });
  return [`## \`${group}\``, "", "| What | Limit |", "| --- | --- |", ...rows, ""];
}

test("docs/limits.md states every limit", async () => {
  const sections = Object.entries(limits).map(section);
  const page = [
    "# Limits",
    "",
    "A request past a limit is refused, with its cause. Work that is too large to read whole is named as",
    "unexamined, and never reads as clean. This page is generated from `core/platform/limits.ts`.",
    "",
    ...sections.flat(),
  ];
  await expect(page.join("\n")).toMatchFileSnapshot("../../../docs/limits.md");
});

function verbRows(command, prefix) {
  if (command._hidden) return [];
  if (command.commands.length > 0) {
    return command.commands.flatMap((child) => verbRows(child, `${prefix}${command.name()} `));
  }
  const usage = `${prefix}${command.name()} ${command.usage().replace("[options]", "")}`;
  const flags = command.options
    .map(({ long }) => long)
    .filter((flag) => !/^--(workspace|json)$/.test(flag));
  const cells = [
    `\`${usage.replaceAll(/\s+/g, " ").trim()}\``,
    command.description(),
    flags.map((flag) => `\`${flag}\``).join(" "),
  ];
  return [`| ${cells.map(cell).join(" | ")} |`];
}

test("docs/cli.md lists every verb", async () => {
  const program = new Command("assay");
  await addVerbs(program);
  const page = [
    "# The command line",
    "",
    "In a clone of Assay, `assay` is `npm run assay --`. `assay VERB --help` explains each option.",
    "",
    "A verb that talks to a server uses what `assay login` stored, or `ASSAY_URL`, `ASSAY_TOKEN` and",
    "`ASSAY_WORKSPACE`. It takes `--workspace SLUG`, and `--json` for programs. Exit code 2 means that the",
    "verb could not run; 1 is a verb's own no, such as a review with problems.",
    "",
    "In a clone of a project's repository, a verb is about that project: it is found from the remotes,",
    "`origin` first. Elsewhere it is the workspace's only project, or the one that `--project SLUG` names.",
    "A list covers the clone's project, and with `--all-projects` or outside a clone, all of them. Where no",
    "`--project` means the whole workspace, as for budgets, practices, tokens, notices and the ledger's export,",
    "the clone is not consulted.",
    "",
    ...Object.keys(jobs).flatMap((job) => [
      `## ${job}`,
      "",
      "| Verb | Does | Options |",
      "| --- | --- | --- |",
      ...program.commands
        .filter((verb) => verb.helpGroup() === `${job}:`)
        .flatMap((verb) => verbRows(verb, "assay ")),
      "",
    ]),
  ];
  const unplaced = program.commands.filter((verb) => verb.helpGroup() === "More:");
  expect(
    unplaced.flatMap((verb) => verbRows(verb, "")),
    "not in `jobs`",
  ).toEqual([]);
  await expect(page.join("\n")).toMatchFileSnapshot("../../../docs/cli.md");
});

test("every file that the manual links to or names as a test is there", () => {
  const pages = ["README.md", ...globSync("docs/**/*.md", { cwd: root })];
  const named = pages.flatMap((page) => [
    ...Array.from(read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g), ([, link]) =>
      join(dirname(page), link),
    ),
    ...Array.from(read(page).matchAll(/`(test\/[\w/.-]+\.test\.ts)`/g), ([, path]) => path),
  ]);

  expect(named.length).toBeGreaterThan(50);
  expect(named.filter((path) => !existsSync(join(root, path)))).toEqual([]);
});

test("every heading that the manual links to is there", () => {
  const anchorsOf = (page) =>
    Array.from(read(page).matchAll(/^#+ (.+)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const links = ["README.md", ...globSync("docs/**/*.md", { cwd: root })].flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)\)/g), ([, file, anchor]) => ({
      page,
      target: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );

  expect(links.length).toBeGreaterThan(50);
  expect(links.filter(({ target, anchor }) => !anchorsOf(target).includes(anchor))).toEqual([]);
});
