import type { CiSystem } from "../../ci.ts";
import { actionsJob, githubCi } from "../github/ci.ts";
import { actionsWorkflow } from "../github/workflow.ts";

/** Its jobs have GitHub's variables, and its runner obeys the same commands. */
export const giteaCi: CiSystem = {
  ...githubCi,
  forge: "gitea",
  job(env, readFile) {
    const ours = env.GITEA_ACTIONS || env.GITHUB_API_URL?.endsWith("/api/v1");
    const job = ours ? actionsJob(env, readFile) : null;
    if (!job) return null;

    const run = env.GITHUB_RUN_NUMBER;
    return {
      ...job,
      apiUrl: env.GITHUB_API_URL || `${job.site}/api/v1`,
      url: run && `${job.site}/${job.repository}/actions/runs/${run}`,
    };
  },
  tokenVariables: ["GITEA_TOKEN", "GITHUB_TOKEN"],
  jobAccount: "gitea-actions",
  workflow: (plan) =>
    actionsWorkflow(plan, {
      path: ".gitea/workflows/assay.yml",
      token: "secrets.ASSAY_FORGE_TOKEN || secrets.GITEA_TOKEN",
      overwrite: false,
      // Version 4 takes Gitea for a GitHub Enterprise Server, and refuses to run.
      upload: "actions/upload-artifact@ff15f0306b3f739f7b6fd43fb5d26cd321bd4de5 # v3.2.1",
      download: "actions/download-artifact@9bc31d5ccc31df68ecc42ccf4149144866c47d8a # v3.0.2",
    }),
};
