import type { Command } from "commander";
import { ProjectOption } from "./platform/client/project.ts";

type Group = () => Promise<(program: Command) => void>;

const reportGroup: Group = async () => {
  const { reportVerbs } = await import("./proof/verbs.ts");
  const { uploadVerbs } = await import("./witness/verbs.ts");
  return (program) => uploadVerbs(reportVerbs(program));
};

const proveGroup: Group = async () => {
  const { proveVerbs } = await import("./proof/verbs.ts");
  return (program) =>
    proveVerbs(program, async (repo) =>
      (await import("./review/reproduce/breaks.ts")).openOffer(repo),
    );
};

const runnerGroup: Group = async () => {
  const { runnerVerbs } = await import("./ledger/runner/verbs.ts");
  return (program) =>
    runnerVerbs(program, async (releaser) =>
      (await import("./witness/release.ts")).runReleases(releaser),
    );
};

/** Each group under the names of its verbs. */
const groups: Record<string, Group> = {
  workspace: async () => (await import("./operations/archives.ts")).archivesVerbs,
  "claim checkpoint finish attempt": async () =>
    (await import("./ledger/attempts/verbs.ts")).attemptsVerbs,
  ci: async () => (await import("./review/ci/verbs.ts")).ciVerbs,
  "login logout api": async () => (await import("./platform/client/verbs.ts")).clientVerbs,
  connect: async () => (await import("./review/connect/verbs.ts")).connectVerbs,
  "verify constats": async () => (await import("./witness/verbs.ts")).constatsVerbs,
  "demo deploy": async () => (await import("./operations/verbs.ts")).launchVerbs,
  "door accept refuse releases": async () => (await import("./witness/door/verbs.ts")).doorVerbs,
  feedback: async () => (await import("./review/feedback.ts")).feedbackVerbs,
  "members tokens": async () => (await import("./workspaces/verbs.ts")).workspaceVerbs,
  notices: async () => (await import("./outbox/verbs.ts")).noticeVerbs,
  doctor: async () => (await import("./operations/doctor.ts")).doctorVerbs,
  eval: async () => (await import("./review/practices/eval.ts")).evalVerbs,
  init: async () => (await import("./operations/init/verbs.ts")).initVerbs,
  "mcp stop-hook": async () => (await import("./operations/agents/verbs.ts")).agentsVerbs,
  models: async () => (await import("./models/verbs.ts")).modelsVerbs,
  pools: async () => (await import("./models/pool.ts")).poolVerbs,
  practices: async () => (await import("./review/practices/verbs.ts")).practicesVerbs,
  "prove run-order": proveGroup,
  report: reportGroup,
  "requirement req ledger": async () =>
    (await import("./ledger/requirements/verbs.ts")).requirementsVerbs,
  "review sarif": async () => (await import("./review/examine/verbs.ts")).reviewVerbs,
  runner: runnerGroup,
  scan: async () => (await import("./review/scans.ts")).scansVerbs,
  "serve admin-token backup restore": async () =>
    (await import("./operations/verbs.ts")).serveVerbs,
  "usage budget": async () => (await import("./models/usage.ts")).usageVerbs,
};

/** The help's headings and their verbs, the common ones first. */
export const jobs: Record<string, string> = {
  "Check a change, with no server": "review prove init ci mcp",
  "Hand work to an agent and judge it": "requirement runner door accept refuse releases",
  "Review a team's work": "feedback practices scan sarif eval",
  "Set up": "demo serve login logout connect models members tokens notices doctor deploy",
  "Evidence and records": "constats verify report attempt ledger",
  "For an agent at work": "claim checkpoint finish stop-hook",
  "Look after a server": "usage budget pools backup restore workspace admin-token api",
};

function arrangeHelp(program: Command): void {
  const order = Object.values(jobs).flatMap((names) => names.split(" "));
  const place = (verb: Command): number => order.indexOf(verb.name()) >>> 0;
  (program.commands as Command[]).sort((a, b) => place(a) - place(b));
  for (const verb of program.commands) {
    const [job] =
      Object.entries(jobs).find(([, names]) => names.split(" ").includes(verb.name())) ?? [];
    verb.helpGroup(`${job ?? "More"}:`);
  }
  program
    .commandsGroup("More:")
    .helpCommand("help [verb]", "`assay help VERB` gives its arguments and options")
    .configureHelp({ subcommandTerm: (verb) => verb.name() });
}

/** Loads only the group of the verb that was typed. Help, and a name that none has, need them all. */
export async function addVerbs(program: Command, typed = ""): Promise<void> {
  const own = Object.entries(groups).find(([names]) => names.split(" ").includes(typed));
  for (const load of own ? [own[1]] : Object.values(groups)) (await load())(program);
  if (!own) arrangeHelp(program);

  program.hook("preAction", async (_, verb) => {
    if (verb.options.some((option) => option instanceof ProjectOption))
      await (await import("./forges/project.ts")).adoptClonesProject(verb);
  });
}
