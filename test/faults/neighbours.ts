// Two workspaces that share a server with the seeds, and have none of their faults.
import { connectForge } from "../servers/forge/connect.ts";
import { createWorkspace } from "../support/api.ts";
import { addReviewingModel, flawedFiles } from "../support/flawed.ts";
import { commandsFor } from "./client.ts";
import { isAnswer, isIdle } from "./pull-strand.ts";

const settings = { quietWindowMs: 0, feedbackMode: "automatic" };

/** Asks for help in each round of the storm, and must be answered while the storm lasts. */
export async function bystander(server) {
  const api = await createWorkspace(server, settings);
  const { forge, repo } = await connectForge(api);
  const issue = await repo.openIssue();
  const answersByRound = [];

  return {
    answersByRound,
    async storm() {
      answersByRound.push(issue.comments.filter(isAnswer).length);
      let reply = await issue.comment("/assay help");
      const { resend } = forge.deliveries.findLast(({ body }) => body.includes('"/assay help"'));
      while (reply.status !== 202) {
        await commandsFor(api)(api, "/projects/shop/poll", { preview: true });
        reply = await resend();
      }
    },
    stop: () => forge.stop(),
  };
}

/** Its model and its forge's writes fail for ever, so its work can end only by being given up. */
export async function hopeless(server) {
  const api = await createWorkspace(server, settings);
  const { forge, repo } = await connectForge(api);
  const model = await addReviewingModel(api, () => ({ refuse: 500 }));
  await api.patch("/projects/shop/witness", { reviewCheck: true });
  forge.fault(/^POST \/repos/, { status: 502, times: Infinity });
  await repo.openPull({ files: flawedFiles() });

  return {
    api,
    forge,
    model,
    hasEnded: () => isIdle(api),
    stop() {
      forge.stop();
      model.stop();
    },
  };
}
