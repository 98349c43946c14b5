import { authors, everyMember } from "../../../../core/platform/access.ts";
import { parseInput } from "../../../../core/platform/api/refusal.ts";
import { type VerdictView, verdictDigest, verdictOrder } from "../../../../core/witness/verdict.ts";
import { passkeyAssertion } from "../../../../core/workspaces/sessions.ts";
import { must } from "../../../console/routing/fields.ts";
import { type PageContext, page, type Submission } from "../../../console/routing/page.ts";
import {
  Hash,
  Meta,
  Note,
  Outside,
  Panel,
  Split,
  Status,
  Term,
  Time,
} from "../../../console/ui/parts.tsx";
import { Moves, moveForms } from "../../../ledger/pages/moves.tsx";
import { Objective } from "../../../ledger/pages/words.tsx";
import { getRequirement } from "../../../ledger/requirements/read.ts";
import { confirmationOptions, confirmWithPasskey } from "../../../workspaces/sessions/passkeys.ts";
import { downloadEvidence } from "../../evidence.ts";
import { currentRelease, ReleasePanel, releaseForms } from "../../release-panel.tsx";
import { giveVerdict, judge, listVerdicts } from "../../verdicts.ts";
import { getDoor, recordManualReview } from "../door.ts";
import { promptChange } from "./diff.tsx";
import { Observed, PracticeReview, Warnings } from "./evidence.tsx";
import { Judging, Shut, unconfirmedFailure } from "./judging.tsx";
import { Ladder } from "./ladder.tsx";

function PastVerdict({ of, constats }: { of: VerdictView; constats: string }) {
  const { decision, reason, judge, head, constat, createdAt, confirmedByPasskey } = of;
  return (
    <div class="stack close">
      <p>
        <Status of={of.notDone ? "not_done" : decision === "accept" ? "accepted" : "refused"} />{" "}
        {constat && <a href={`${constats}/${constat.number}`}>Constat {constat.number}</a>}
      </p>
      <p class="written">{reason ?? "The reason was erased with its judge."}</p>
      {of.warning && <Note tone="warn">{of.warning}</Note>}
      <Meta
        of={[
          judge.name,
          <Time at={createdAt} />,
          head && <Hash of={head} />,
          confirmedByPasskey && "with a passkey",
        ]}
      />
    </div>
  );
}

/** The verdict as posted, and the digest that a passkey signs for it. */
async function orderOf({ call, fields, caller }: PageContext & Submission) {
  const posted = Object.fromEntries(
    ["decision", "reason", "doorDigest"].map((name) => [name, fields.text(name)]),
  );
  const requireConfirmedHead = !fields.flag("unconfirmed");
  const again = posted.decision === "retry" && { decision: "refuse", retry: true };
  const order = must(parseInput(verdictOrder, { ...posted, ...again, requireConfirmedHead })).value;
  const door = await call(getDoor);
  if (!fields.flag("despiteFailure")) must(unconfirmedFailure(door, order));

  const { requirementId, project } = door;
  return { order, requirementId, project, digest: verdictDigest(requirementId, caller.id, order) };
}

async function judgeWithPasskey(
  context: PageContext & Submission,
  { order, requirementId, digest }: Awaited<ReturnType<typeof orderOf>>,
): Promise<VerdictView> {
  const assertion = context.fields.json("passkey", passkeyAssertion);
  const proof = { ...must(await confirmWithPasskey(context, digest, assertion)) };
  const confirmation = { method: "passkey", verdictDigest: digest, proof } as const;
  return must(await judge(context, requirementId, order, confirmation));
}

export const doorPage = page({
  path: "/door/{requirement}",
  section: "door",
  access: authors,
  async render(context) {
    const { call, base } = context;
    const [door, requirement, verdicts, change, release] = await Promise.all([
      call(getDoor),
      call(getRequirement),
      call(listVerdicts),
      promptChange(context),
      currentRelease(context),
    ]);
    const { state } = requirement;
    const { pullRequest, head } = door;
    const preview = door.evidence.find(({ kind }) => kind === "preview");

    const side = (
      <Panel title={<Term of="verdict">Verdict</Term>}>
        {state === "validating" && door.waitsFor.length > 0 && (
          <Note tone="warn">
            It is stacked on work that is judged first. <a href={`${base}/door`}>The queue</a> has
            them in order.
          </Note>
        )}
        {state === "validating" &&
          (door.mayJudge ? (
            <Judging of={door} />
          ) : (
            <p class="muted">
              Only a <Term of="judge" /> of {door.project} can give it.
            </p>
          ))}
        {state === "implemented" && (
          <Note tone="busy">
            The evidence is still arriving. A verdict can be given once it has settled.
          </Note>
        )}
        {state !== "validating" && <Shut of={door} live={state === "implemented"} />}
        {verdicts.data.map((verdict) => (
          <PastVerdict of={verdict} constats={`${base}/projects/${door.project}/constats`} />
        ))}
        <Moves of={requirement} />
      </Panel>
    );

    return {
      title: door.title,
      crumbs: [["Verdicts", `${base}/door`]],
      lead: (
        <>
          <Status of={state} />{" "}
          <Meta
            of={[
              <a href={`${base}/requirements/${door.requirementId}`}>{door.reference}</a>,
              door.project,
              pullRequest && (
                <Outside href={pullRequest.url}>pull request #{pullRequest.number}</Outside>
              ),
              pullRequest?.target && `into ${pullRequest.target}`,
              head && <Hash of={head} />,
              door.openedAt && (
                <>
                  opened <Time at={door.openedAt} />
                </>
              ),
              preview && <Outside href={String(preview.data.url)}>try the preview</Outside>,
            ]}
          />
        </>
      ),
      body: (
        <Split side={side} pinned>
          <Warnings of={door} />
          {release && <ReleasePanel of={release} current />}
          <Panel title="What was asked">
            <Objective of={requirement} />
          </Panel>
          <Ladder of={door.ladder} />
          <Observed {...door} contentOf={(digest) => `${base}/evidence/${digest}`} />
          {door.review && <PracticeReview of={door.review} base={base} />}
          {change}
        </Split>
      ),
    };
  },
  forms: {
    ...moveForms,
    ...releaseForms,
    options: async (context) =>
      Response.json(must(await confirmationOptions(context, (await orderOf(context)).digest))),
    async judge(context) {
      const { fields, base } = context;
      const asked = await orderOf(context);

      const { constat, notDone } = await (fields.optional("passkey")
        ? judgeWithPasskey(context, asked)
        : context.call(giveVerdict, { body: asked.order }));
      if (asked.order.retry) return { notice: "Refused, and offered again with your reason." };
      if (!constat) return { notice: "Refused, and recorded with your reason." };
      return {
        notice: notDone ? "Sealed as not done, agreed." : "Accepted and sealed.",
        to: `${base}/projects/${asked.project}/constats/${constat.number}`,
      };
    },
    async look({ call, fields }) {
      await call(recordManualReview, {
        body: {
          note: fields.text("note"),
          result: fields.text("result"),
          doorDigest: fields.text("doorDigest"),
        },
      });
      return { notice: "Your look is part of the evidence." };
    },
  },
});

export const evidenceFile = page({
  path: "/evidence/{digest}",
  section: "constats",
  access: everyMember,
  render: ({ call }) => call(downloadEvidence),
});
