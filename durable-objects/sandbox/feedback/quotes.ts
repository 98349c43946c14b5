import { forgeFor } from "../../../adapters/connections/open.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { loadObservations } from "../../../adapters/records/reviews/reviews.ts";
import { diffFromForge } from "../../../core/diffs/forge.ts";
import type { FeedbackCommands, QuotesQuestion } from "../../../core/feedback/commands.ts";
import { isGoneFrom } from "../../../core/feedback/quotes.ts";
import { isForgeFailure } from "../../../core/forges/failure.ts";
import type { TaskContext } from "../handler.ts";

export async function lookForQuotes(
  { env, db }: TaskContext,
  { item, pullRequest, head, notes }: QuotesQuestion,
): Promise<void> {
  const forge = await forgeFor(env, db, item.projectId ?? "");
  const changed = isForgeFailure(forge) ? forge : await forge.changedFiles(pullRequest);
  if (isForgeFailure(changed)) return;

  const diff = diffFromForge(changed);
  const observations = await loadObservations(
    db,
    notes.map(({ observationId }) => observationId),
  );
  const answers = notes.map(({ id, observationId, problem }) => {
    const cited = observations
      .find((one) => one.id === observationId)
      ?.problems.find(({ identity }) => identity === problem)?.citations[0];
    return { id, gone: cited !== undefined && isGoneFrom(diff, cited) };
  });
  await commandsOf<FeedbackCommands>(env, item)("takeQuotes", { head, answers });
}
