import { type Command, Option } from "commander";
import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import type { ReleaseView } from "../../../core/witness/release.ts";
import { requirementPath } from "../../ledger/requirements/requirement.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { clientFor, show } from "../../platform/client/command.ts";
import { declaredVerb } from "../../platform/client/declared.ts";
import {
  listingCommand,
  ProjectOption,
  type ProjectOptions,
  projectCommand,
} from "../../platform/client/project.ts";
import { forgeToMerge, type MergeOptions, mergeNow, releaseLine, releaseOf } from "../release.ts";
import { readDoor } from "./door.ts";
import { accept, refuse } from "./verdict.ts";

const doorOption = [
  "--door <digest>",
  "for programs; by default the one last shown to you",
] as const;

function mergeMethod(): Option {
  return new Option("--merge-method <method>")
    .choices(["merge", "squash", "rebase"])
    .default("merge");
}

async function releaseNamed(name: string, client: ApiClient, options: ProjectOptions) {
  const { id, projectId } = await client.get<RequirementView>(requirementPath(name, options));
  return { projectId, release: await releaseOf(client, projectId, id) };
}

async function merge(name: string, options: ProjectOptions & MergeOptions): Promise<void> {
  const client = clientFor(options);
  const { projectId, release } = await releaseNamed(name, client, options);
  const forge = await forgeToMerge(client, projectId);
  const merged = await mergeNow(client, projectId, forge, release, options);
  show(options, merged, () => [releaseLine(merged)]);
}

function releaseVerbs(group: Command): void {
  declaredVerb<ReleaseView>(group, "list", "listReleases", {
    without: ["requirement"],
    row: ({ reference, constat, state, pullRequest, reason }) => ({
      requirement: reference,
      constat,
      state: state.replaceAll("_", " "),
      "pull request": pullRequest,
      reason,
    }),
    whenEmpty: "None.",
  });
  projectCommand(group, "merge <requirement>", "merge accepted work, with ASSAY_FORGE_TOKEN")
    .addOption(mergeMethod())
    .action(merge);

  const release = async (name: string, client: ApiClient, options: ProjectOptions) =>
    name.startsWith("rel_") ? name : (await releaseNamed(name, client, options)).release.id;
  const manner = { find: { release }, lines: (moved: ReleaseView) => [releaseLine(moved)] };
  for (const verb of [
    declaredVerb(group, "requeue <release>", "requeueRelease", manner),
    declaredVerb(group, "abandon <release>", "abandonRelease", manner),
    declaredVerb(group, "waive <release> <reason>", "waiveRelease", manner),
  ]) {
    verb
      .addOption(new ProjectOption())
      .addHelpText("after", "\nName a release by its requirement, such as REQ-12, or by its id.");
  }
}

export function doorVerbs(program: Command): void {
  listingCommand(program, "door [requirement]", "show the evidence on finished work, or the queue")
    .option("--wait", "until it awaits verdict; exit 1 if it will not")
    .option("--diff", "show the change too")
    .action(readDoor);

  projectCommand(program, "accept <requirement> <reason>", "accept the work as you were shown it")
    .option(...doorOption)
    .option("--merge", "then merge it, with ASSAY_FORGE_TOKEN")
    .addOption(mergeMethod())
    .action(accept);

  projectCommand(program, "refuse <requirement> <reason>", "refuse the work as you were shown it")
    .option(...doorOption)
    .option("--retry", "offer it again at once, with your reason in the agent's brief")
    .action(refuse);

  releaseVerbs(program.command("releases").description("merge accepted work, or give it up"));
}
