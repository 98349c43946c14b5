import type { Command } from "commander";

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

/** Each group under the names of its verbs, in the order of the help. */
const groups: Record<string, Group> = {
  workspace: async () => (await import("./operations/archives.ts")).archivesVerbs,
  "claim checkpoint finish attempt": async () =>
    (await import("./ledger/attempts/verbs.ts")).attemptsVerbs,
  ci: async () => (await import("./review/ci/verbs.ts")).ciVerbs,
  "login api": async () => (await import("./platform/client/verbs.ts")).clientVerbs,
  connect: async () => (await import("./review/connect/verbs.ts")).connectVerbs,
  "verify constats": async () => (await import("./witness/verbs.ts")).constatsVerbs,
  "demo deploy": async () => (await import("./operations/verbs.ts")).launchVerbs,
  doctor: async () => (await import("./operations/doctor.ts")).doctorVerbs,
  eval: async () => (await import("./review/practices/eval.ts")).evalVerbs,
  init: async () => (await import("./operations/init/verbs.ts")).initVerbs,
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

/** Loads only the group of the verb that was typed. Help, and a name that none has, need them all. */
export async function addVerbs(program: Command, typed = ""): Promise<void> {
  const own = Object.entries(groups).find(([names]) => names.split(" ").includes(typed));
  for (const load of own ? [own[1]] : Object.values(groups)) (await load())(program);
}
