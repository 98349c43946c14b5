import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import { figure } from "../../../core/platform/wording.ts";
import { must } from "../../console/routing/fields.ts";
import { page, Slot } from "../../console/routing/page.ts";
import { Action, Form } from "../../console/ui/form.tsx";
import { Input, TextArea } from "../../console/ui/inputs.tsx";
import {
  Facts,
  Hash,
  Live,
  Meta,
  Note,
  Outside,
  Panel,
  Split,
  Status,
  Term,
  Time,
} from "../../console/ui/parts.tsx";
import { compact, sentence } from "../../console/ui/words.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { attachContext, getPacket, removeContext } from "../packets.ts";
import { reachRequirement } from "../reach.ts";
import { getRequirement } from "../requirements/read.ts";
import { approveRequirement } from "../requirements/write.ts";
import { attemptsPanel, historyPanel } from "./history.tsx";
import { Moves, moveForms } from "./moves.tsx";
import { Criteria, dependenciesOf, EnvelopeFacts, Objective } from "./words.tsx";

function Standstill({ of }: { of: RequirementView & { waiting: { detail: string }[] } }) {
  const { state, failure, refusal, waiting } = of;
  if (state === "failed")
    return (
      <Note tone="bad">
        <strong>A judge refused it.</strong> {refusal}
      </Note>
    );
  if (state === "blocked" && failure) {
    return (
      <Note tone="bad">
        <strong>
          {failure.category === "other" ? "The attempt stopped" : sentence(failure.category)}.
        </strong>{" "}
        {failure.summary}
        {failure.detail && <pre>{failure.detail}</pre>}
      </Note>
    );
  }
  if (state === "not_done") {
    return (
      <Note tone="warn">
        <strong>Not done, agreed.</strong> A judge accepted that it is infeasible as written. What
        depends on it waits until it is edited and built, or the dependency is dropped.
      </Note>
    );
  }
  if (state !== "approved") return null;
  if (waiting.length === 0) return <Note tone="busy">The next runner that asks can take it.</Note>;
  return (
    <Note tone="warn">
      <strong>Why no runner has it yet</strong>
      <ul>
        {waiting.map(({ detail }) => (
          <li>{detail}</li>
        ))}
      </ul>
    </Note>
  );
}

function Context({
  of: { id, contexts, legalMoves },
  base,
}: {
  of: RequirementView;
  base: string;
}) {
  const open = legalMoves.includes("attach_context");
  return (
    <Panel
      title={<Term of="context">Context</Term>}
      aside={<a href={`${base}/requirements/${id}/packet`}>What the agent gets</a>}
    >
      {contexts.map(({ digest, label, bytes }) => (
        <div class="lined">
          <span>
            {label} <small>{figure(bytes)} bytes</small>
          </span>
          {open && <Action name="detach" id={digest} label="Remove" />}
        </div>
      ))}
      {open ? (
        <Form name="attach" summary="Attach text" submit="Attach" look="plain">
          <Input name="label" label="Label" />
          <TextArea name="text" label="Text" rows={5} code required />
        </Form>
      ) : (
        contexts.length === 0 && <p class="muted">None was attached.</p>
      )}
    </Panel>
  );
}

/** Above the objective, and at the top of the side column. */
export const requirementNotes = new Slot<null>();
export const requirementSide = new Slot<null>();

export const requirementPage = page({
  path: "/requirements/{requirement}",
  section: "board",
  access: authors,
  slots: [requirementNotes, requirementSide],
  async render(context) {
    const { call, base } = context;
    const { row, requirement } = must(await reachRequirement(context, context.params.requirement));
    const [found, project, dependencies, attempts, history, notes, panels] = await Promise.all([
      call(getRequirement),
      reachProject(context, row.projectId).then(must),
      dependenciesOf(context, requirement.words),
      attemptsPanel(context),
      historyPanel(context),
      requirementNotes.fill(context, null),
      requirementSide.fill(context, null),
    ]);
    const { id, state, legalMoves, approval, issue } = found;
    const dependencyLinks = dependencies.map((one) => [
      <a href={`${base}/requirements/${one.id}`}>{one.reference}</a>,
      " ",
    ]);

    const side = (
      <>
        {panels}
        <Panel title={<Term of="envelope">Envelope</Term>} aside={approval && "Frozen"}>
          <EnvelopeFacts of={found.envelope} raised={approval ? found.budget : undefined} />
          {legalMoves.includes("approve") && (
            <Form name="approve" values={{ digest: found.digest }} submit="Approve">
              <small>
                Approving freezes these words and this envelope, and lets a runner start.
              </small>
            </Form>
          )}
        </Panel>
        {legalMoves.length > 0 && (
          <Panel>
            <Moves of={found} />
          </Panel>
        )}
        <Panel>
          <Facts
            of={[
              [<Term of="scope key">Scope keys</Term>, found.scopeKeys.join(", ") || "None yet"],
              ["Depends on", dependencies.length > 0 && dependencyLinks],
              ["Kind", found.kind],
              ["Priority", found.priority],
              ["Owner", found.owner],
              ["Tags", found.tags.join(", ")],
              ["From issue", issue && <Outside href={issue.url}>#{issue.number}</Outside>],
              [
                <Term of="declared">Declared</Term>,
                found.declaredTokens > 0 && `${compact(found.declaredTokens)} tokens`,
              ],
              [
                "Approved",
                approval && [<Time at={approval.at} />, ", as ", <Hash of={found.digest} />],
              ],
            ]}
          />
        </Panel>
        <Context of={found} base={base} />
      </>
    );

    return {
      title: found.title,
      crumbs: [["Board", `${base}/requirements`]],
      lead: (
        <>
          <Status of={state} />{" "}
          <Meta of={[found.reference, project.slug, `version ${found.version}`]} />
        </>
      ),
      actions: (
        <>
          {legalMoves.includes("revise") && (
            <a class="button" href={`${base}/requirements/${id}/edit`}>
              Edit
            </a>
          )}
          {found.attempt?.status === "completed" && (
            <a
              class={state === "validating" ? "button primary" : "button"}
              href={`${base}/door/${id}`}
            >
              {state === "validating" ? "Go to the verdict" : "Evidence and verdicts"}
            </a>
          )}
        </>
      ),
      body: (
        <Split side={side}>
          <Standstill of={found} />
          {notes}
          <Panel title="Objective">
            <Objective of={found} />
          </Panel>
          <Criteria of={found.criteria} />
          {attempts}
          {history}
          <Live when={["approved", "building", "implemented"].includes(state)} />
        </Split>
      ),
    };
  },
  forms: {
    ...moveForms,

    async approve({ call, fields }) {
      await call(approveRequirement, { body: { digest: fields.text("digest") } });
      return { notice: "Approved. The words and the envelope are frozen." };
    },

    async attach({ call, fields }) {
      await call(attachContext, {
        body: { label: fields.optional("label"), text: fields.text("text") },
      });
      return { notice: "Attached." };
    },
    async detach({ call, id }) {
      await call(removeContext, { params: { digest: id } });
      return { notice: "Later packets leave it out." };
    },
  },
});

export const packetPage = page({
  path: "/requirements/{requirement}/packet",
  section: "board",
  access: authors,
  async render({ call, base }) {
    const { requirementId, reference, prompt, omitted } = await call(getPacket);
    return {
      title: "What the agent gets",
      crumbs: [
        ["Board", `${base}/requirements`],
        [reference, `${base}/requirements/${requirementId}`],
      ],
      lead: (
        <>
          The prompt of its <Term of="packet" />, byte for byte.
        </>
      ),
      body: (
        <Panel>
          {omitted.map(({ label, reason }) => (
            <Note tone="warn">{`Left out: ${label} (${sentence(reason).toLowerCase()}).`}</Note>
          ))}
          <pre>{prompt}</pre>
        </Panel>
      ),
    };
  },
});
