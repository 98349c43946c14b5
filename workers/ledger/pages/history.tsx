import type { AttemptView } from "../../../core/ledger/attempts/views.ts";
import { transitions } from "../../../core/ledger/requirements/transitions.ts";
import { dollars } from "../../../core/platform/wording.ts";
import { must } from "../../console/routing/fields.ts";
import { type PageContext, wholeList } from "../../console/routing/page.ts";
import { Fold, Hash, Meta, Panel, Status, Term, Time } from "../../console/ui/parts.tsx";
import { Pager } from "../../console/ui/table.tsx";
import { compact, count, sentence } from "../../console/ui/words.ts";
import { actorNames } from "../../workspaces/pages/names.tsx";
import { listAttempts, listCheckpoints } from "../attempts.ts";
import { reachRequirement } from "../reach.ts";
import { listRequirementEvents } from "../requirements/history.ts";

const checkpointsShown = 20;
const notableEvents = new Set(["created", ...Object.keys(transitions)]).difference(
  new Set(["lease_renewed", "checkpointed"]),
);

function Attempt({ of: attempt }: { of: AttemptView }) {
  const { number, status, lane, head, pullRequest, declaredTokens, declaredSpendUsd, ending } =
    attempt;
  const used = [
    `${compact(declaredTokens)} tokens`,
    declaredSpendUsd !== null && dollars(declaredSpendUsd),
  ];
  return (
    <>
      <div class="row">
        <span class="title">Attempt {number}</span>
        <Status of={status} />
      </div>
      <Meta
        of={[
          <Time at={attempt.startedAt ?? attempt.createdAt} />,
          lane !== null && `lane ${lane}`,
          attempt.runner?.profile,
          pullRequest !== null && `pull request #${pullRequest}`,
          head && <Hash of={head} />,
          declaredTokens > 0 && [used.filter(Boolean).join(", "), " ", <Term of="declared" />],
        ]}
      />
      {ending && <p class="written">{ending.text}</p>}
    </>
  );
}

export async function attemptsPanel(context: PageContext<"{requirement}">) {
  const { requirement } = context.params;
  const { attemptId } = must(await reachRequirement(context, requirement)).row;
  const checkpointsOf = (attempt: string) =>
    wholeList(context, listCheckpoints, { params: { attempt } });
  const [{ data }, present] = await Promise.all([
    context.call(listAttempts, { query: { requirement } }),
    attemptId ? checkpointsOf(attemptId) : [],
  ]);
  const [latest, ...earlier] = data;
  if (!latest) return null;

  const all = latest.id === attemptId ? present : await checkpointsOf(latest.id);
  const checkpoints = all.slice(-checkpointsShown).toReversed();
  const summary = `${count(all.length, "checkpoint")}, in the agent's own words`;
  return (
    <Panel title={<Term of="attempt">Attempts</Term>} flush>
      <ul class="list">
        <li class="stack close">
          <Attempt of={latest} />
          {all.length > 0 && (
            <Fold summary={summary} open={latest.status === "running"}>
              <ol class="timeline">
                {checkpoints.map(({ summary, nextStep, createdAt }) => (
                  <li>
                    <span class="written">{summary}</span>
                    <Meta of={[<Time at={createdAt} />, nextStep && `Next: ${nextStep}`]} />
                  </li>
                ))}
              </ol>
            </Fold>
          )}
        </li>
        {earlier.map((attempt) => (
          <li class="stack close">
            <Attempt of={attempt} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export async function historyPanel(context: PageContext) {
  const [{ data, next }, nameOf] = await Promise.all([
    context.call(listRequirementEvents, { query: { cursor: context.query.cursor, limit: 200 } }),
    actorNames(context),
  ]);
  const notable = data.filter(({ name }) => notableEvents.has(name));
  return (
    <Panel title="History">
      <ol class="timeline">
        {notable.map(({ name, data, actor, createdAt }) => {
          const reason = (data as { reason?: unknown } | null)?.reason;
          return (
            <li>
              <span>
                <span class="title">{sentence(name)}</span> <span class="muted">·</span>{" "}
                <Meta of={[actor && nameOf(actor), <Time at={createdAt} />]} />
              </span>
              {typeof reason === "string" && <span class="written muted">{reason}</span>}
            </li>
          );
        })}
      </ol>
      <Pager next={next} />
    </Panel>
  );
}
