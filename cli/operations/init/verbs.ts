import { isUtf8 } from "node:buffer";
import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Command, Option } from "commander";
import { forgeNames } from "../../../adapters/forges/services/index.ts";
import { repositoryTop } from "../../platform/git.ts";
import { confirmed, printable } from "../../platform/terminal.ts";
import { claudeOffer, codexOffer } from "./agents.ts";
import { hookOffer } from "./hook.ts";
import type { InitOptions, Offer, Proposal } from "./offer.ts";
import { workflowOffer } from "./workflow.ts";

/** In the order in which they are asked. */
const offers: Offer[] = [workflowOffer, hookOffer, claudeOffer, codexOffer];

const say = (line: string): void => console.log(printable(line));

/** Says what became of a file that was there already. */
function mergeInto(file: string, { path, text, merge }: Proposal["files"][number]): string {
  const left = `Left ${path} as it is`;
  if (!merge) return `${left}.`;
  try {
    const bytes = readFileSync(file);
    if (!isUtf8(bytes)) throw new Error("it is not UTF-8");
    const mark = bytes.toString().startsWith("\ufeff") ? "\ufeff" : "";
    const before = bytes.toString().slice(mark.length);
    const after = merge(before);
    if (after === before) return `${left}.`;
    writeFileSync(file, mark + after);
    return `Added to ${path}.`;
  } catch (error) {
    process.exitCode = 1;
    return `${left}: ${(error as Error).message.split("\n", 1)[0]}. Add this to it yourself:\n${text}`;
  }
}

/** Gives the steps that are left. */
function write(folder: string, { files, steps }: Proposal): string[] {
  const existing: string[] = [];
  for (const proposed of files) {
    const { path, text, executable } = proposed;
    const file = resolve(folder, path);
    if (lstatSync(file, { throwIfNoEntry: false })) {
      existing.push(path);
      say(mergeInto(file, proposed));
      continue;
    }
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx", mode: executable ? 0o777 : 0o666 });
    say(`Wrote ${path}.`);
  }
  return steps(existing);
}

async function init(options: InitOptions): Promise<void> {
  const folder = await repositoryTop(options.repo);
  const steps: string[] = [];
  for (const offer of offers) {
    const { name, subject, byDefault } = offer;
    const answered = options[name] ?? byDefault;
    if (answered === undefined && !process.stdin.isTTY)
      steps.push(`To add ${subject}, run: assay init --${name}`);
    else if (answered ?? (await confirmed(`Add ${subject}?`)))
      steps.push(...write(folder, await offer.propose(folder, options)));
  }
  if (steps.length > 0)
    say(["", "Next:", ...[...new Set(steps)].map((step) => `- ${step}`)].join("\n"));
}

export function initVerbs(program: Command): void {
  const command = program
    .command("init")
    .description("set a repository up to be reviewed and proved; nothing in a file is overwritten")
    .option("--repo <folder>", "the repository", ".")
    .addOption(new Option("--forge <name>", "when its remote does not tell").choices(forgeNames))
    .option("--from <source>", "the git URL or tarball that CI installs Assay from");
  for (const { name, subject, byDefault } of offers) {
    if (!byDefault) command.option(`--${name}`, `add ${subject}`);
    command.option(`--no-${name}`, byDefault ? `do not add ${subject}` : "do not offer that");
  }
  command.action(init);
}
