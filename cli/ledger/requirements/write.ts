import { basename } from "node:path";
import type { Command } from "commander";
import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import type { Words } from "../../../core/ledger/requirements/words.ts";
import { clientFor, show } from "../../platform/client/command.ts";
import { type ProjectOptions, projectOf } from "../../platform/client/project.ts";
import {
  CliError,
  confirmed,
  printJson,
  printTable,
  wholeNumber,
} from "../../platform/terminal.ts";
import { filesAt, readJson, readText } from "./files.ts";
import { describe, headline, requirementCommand, requirementPath } from "./requirement.ts";

interface Added {
  source: string;
  outcome?: string;
  requirement: RequirementView;
}

async function add(
  paths: string[],
  options: ProjectOptions & { issue?: string[]; scope?: string[] },
): Promise<void> {
  const { issue = [], scope: scopeKeys } = options;
  if (paths.length + issue.length === 0) throw new CliError("Name a file, a folder or an --issue.");
  const all = paths.flatMap(filesAt);
  const json = all.filter((path) => /\.json$/i.test(path));
  const asks = json.map((source) => ({ source, fields: readJson(source) }));
  const files = all
    .filter((path) => !json.includes(path))
    .map((name) => ({ name, text: readText(name) }));
  if (all.includes("-")) throw new CliError("Give a file: its name becomes the requirement's key.");

  const client = clientFor(options);
  const added: Added[] = [];
  for (const { source, fields } of asks) {
    const named = options.fromClone ? undefined : options.project;
    const project = named ?? fields.project ?? (await projectOf(client, options));
    added.push({
      source,
      requirement: await client.post("/requirements", { scopeKeys, ...fields, project }),
    });
  }
  if (files.length + issue.length > 0) {
    const issues = issue.map((number) => Number(number.replace(/^#/, "")));
    const order = { project: await projectOf(client, options), files, issues, scopeKeys };
    added.push(...(await client.post<{ data: Added[] }>("/requirements/import", order)).data);
  }

  if (options.json) return printJson(added);
  const rows = added.map(({ source, outcome, requirement: { reference, state, title } }) => ({
    requirement: reference,
    state,
    title,
    source,
    outcome: outcome === "differs" ? "exists, with other words" : outcome,
  }));
  printTable(rows, "None.");
}

async function approveEach(
  names: string[],
  options: ProjectOptions & { yes?: boolean },
): Promise<RequirementView[]> {
  const client = clientFor(options);
  const approved: RequirementView[] = [];
  for (const name of names) {
    const seen = await client.get<RequirementView>(requirementPath(name, options));
    if (!options.json) show(options, seen, describe);
    const asks = process.stdin.isTTY && !options.yes && !options.json && seen.state === "draft";
    if (asks && !(await confirmed(`Approve ${seen.reference}?`))) continue;

    const path = requirementPath(seen.id, options, "/approve");
    const view = await client.post<RequirementView>(path, { digest: seen.digest });
    approved.push(view);
    if (!options.json) show(options, view, headline);
  }
  if (options.json) printJson(approved);
  return approved;
}

/** `41`, `#41` or an address is an issue. Anything else says what is wanted. */
async function wishIn(words: string[], options: ProjectOptions): Promise<object> {
  const client = clientFor(options);
  const given = words.join(" ").trim();
  if (!/^https?:\/\/\S+$/.test(given)) {
    const wish = /^#?\d+$/.test(given)
      ? { issue: Number(given.replace("#", "")) }
      : { text: given === "-" ? readText(given) : given };
    return { ...wish, project: await projectOf(client, options) };
  }

  const { issueAt } = await import("../../../core/ledger/requirements/drafting.ts");
  const { projectAt } = await import("../../forges/project.ts");
  const issue = issueAt(given);
  if (!issue) throw new CliError("That is not an issue's address, which ends in /issues/NUMBER.");
  const named = options.fromClone ? undefined : options.project;
  const project = named ?? (await projectAt(client, [issue.repository]));
  return { issue: given, project: project ?? (await projectOf(client, options)) };
}

/** Only a person who has read the model's words approves them, so no option does. */
async function draft(
  words: string[],
  options: ProjectOptions & { scope?: string[] },
): Promise<void> {
  const order = { ...(await wishIn(words, options)), scopeKeys: options.scope };
  const drafted = await clientFor(options).post<Omit<Added, "source">>(
    "/requirements/draft",
    order,
  );
  if (options.json) return printJson(drafted);

  const { id, reference, state } = drafted.requirement;
  if (drafted.outcome === "exists") console.log(`That issue is ${reference} already.\n`);
  if (state !== "draft") return show(options, drafted.requirement, headline);

  if (!process.stdin.isTTY) show(options, drafted.requirement, describe);
  else if ((await approveEach([id], options)).length > 0) return;
  console.log(`\nIt is a draft. To hand it out: assay requirement approve ${reference}`);
}

async function edit(
  name: string,
  file: string | undefined,
  options: ProjectOptions & { criteria?: string[] } & Record<string, unknown>,
): Promise<void> {
  const { title, objective, priority, owner, scope: scopeKeys, tag: tags } = options;
  const flags = Object.entries({ title, objective, priority, owner, scopeKeys, tags });
  const fromFile =
    file && (/\.(md|markdown)$/i.test(file) ? await markdownFields(file) : readJson(file));
  const changes = {
    ...(fromFile || {}),
    ...(options.criteria && { criteria: await criteriaIn(options.criteria) }),
    ...Object.fromEntries(flags.filter(([, value]) => value !== undefined)),
  };
  if (Object.keys(changes).length === 0) throw new CliError("Give a file, or a field to change.");

  const view = await clientFor(options).call<RequirementView>(
    "PATCH",
    requirementPath(name, options),
    changes,
  );
  show(options, view, headline);
}

/** Each is read as an entry of a file's list is. */
async function criteriaIn(typed: string[]): Promise<Words["criteria"]> {
  const { readMarkdown } = await import("../../../core/ledger/requirements/markdown.ts");
  const entries = typed.map((text, index) => `${index + 1}. ${text.replaceAll("\n", " ")}`);
  const asked = readMarkdown(["# Title", "## Acceptance criteria", ...entries].join("\n"), {});
  if ("refused" in asked) throw new CliError(`--criteria: ${asked.detail}`);
  return asked.criteria ?? [];
}

/** A section that the file no longer has is emptied. Its scope may have come from `--scope`, so stays. */
async function markdownFields(file: string): Promise<object> {
  const { readMarkdown } = await import("../../../core/ledger/requirements/markdown.ts");
  const asked = readMarkdown(readText(file), {});
  if ("refused" in asked) throw new CliError(`${file}: ${asked.detail}`);
  return { criteria: [], dependencies: [], body: "", ...asked, key: undefined };
}

/** The action of a verb that posts to one of a requirement's routes. */
function posts<Options extends ProjectOptions>(
  route: string,
  bodyOf: (text: string, options: Options) => object,
) {
  return async (name: string, text: string, options: Options): Promise<void> => {
    const path = requirementPath(name, options, route);
    show(
      options,
      await clientFor(options).post<RequirementView>(path, bodyOf(text, options)),
      headline,
    );
  };
}

export function writingVerbs(group: Command): void {
  const verb = (usage: string, description: string): Command =>
    requirementCommand(group, usage, description);

  verb("draft <issue-or-sentence...>", "have the model write a draft, and offer it for approval")
    .option("--scope <keys...>", "scope keys, in place of the model's")
    .action(draft);

  verb("add [paths...]", "write drafts from Markdown files, folders of them, JSON or issues")
    .option("--issue <numbers...>", "issues of the project's forge")
    .option("--scope <keys...>", "for those that name none; by default the whole repository")
    .action(add);

  verb("edit <requirement> [file]", "change fields, from Markdown, JSON (- for input) or options")
    .option("--title <text>")
    .option("--objective <text>")
    .option("--criteria <texts...>", "all of them, each with any (check: NAME)")
    .option("--scope <keys...>")
    .option("--priority <number>", "higher goes first", Number)
    .option("--owner <name>")
    .option("--tag <tags...>")
    .action(edit);

  verb("approve <requirements...>", "show the words and the envelope, and freeze them")
    .option("--yes", "do not ask")
    .action(async (names, options) => void (await approveEach(names, options)));

  verb("retry <requirement> <reason>", "offer blocked or refused work again").action(
    posts("/retry", (reason) => ({ reason })),
  );
  verb("withdraw <requirement> <reason>", "take it off the board").action(
    posts("/withdraw", (reason) => ({ reason })),
  );

  verb("budget <requirement> <reason>", "raise its caps")
    .option("--tokens <count>", "over all attempts", wholeNumber)
    .option("--spend-usd <dollars>", "for each attempt", Number)
    .option("--time-seconds <seconds>", "for each attempt", wholeNumber)
    .option("--packet-bytes <bytes>", "the packet's budget", wholeNumber)
    .action(
      posts<ProjectOptions & Record<string, unknown>>(
        "/budget",
        (reason, { tokens, spendUsd, timeSeconds, packetBytes }) => ({
          reason,
          tokens,
          spendUsd,
          timeSeconds,
          packetBytes,
        }),
      ),
    );

  verb("attach <requirement> <file>", "attach a file (- for input) as context")
    .option("--label <text>", "the file's name by default")
    .option("--priority <number>", "higher goes in first", Number)
    .option("--expires-in <seconds>", "leave it out after this long", wholeNumber)
    .action(
      posts<ProjectOptions & Record<string, unknown>>(
        "/context",
        (file, { label, priority, expiresIn }) => ({
          text: readText(file),
          label: label ?? basename(file).slice(-100),
          priority,
          expiresInSeconds: expiresIn,
        }),
      ),
    );

  verb("detach <requirement> <digest>", "remove context").action(
    async (name: string, digest: string, options: ProjectOptions) => {
      const path = requirementPath(name, options, `/context/${encodeURIComponent(digest)}`);
      show(options, await clientFor(options).call<RequirementView>("DELETE", path), headline);
    },
  );
}
