import { assignedModel } from "../../../adapters/models/records/models.ts";
import { practicePage } from "../../../adapters/review/feedback/standing.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { clip } from "../../../core/platform/wording.ts";
import {
  practicePageView,
  type Standing,
  standingQuery,
} from "../../../core/review/feedback/standing.ts";
import { must, orRefusal } from "../../console/routing/fields.ts";
import { page } from "../../console/routing/page.ts";
import { Quote } from "../../console/ui/code.tsx";
import { Form } from "../../console/ui/form.tsx";
import { Icon } from "../../console/ui/icons.tsx";
import { Check, TextArea } from "../../console/ui/inputs.tsx";
import { Markdown } from "../../console/ui/markdown.tsx";
import {
  Badge,
  Empty,
  Fold,
  Meta,
  Note,
  Panel,
  Split,
  Term,
  Time,
} from "../../console/ui/parts.tsx";
import { Pager } from "../../console/ui/table.tsx";
import { count, sentence } from "../../console/ui/words.ts";
import { operation } from "../../platform/operation.ts";
import { PracticeLink } from "../examine/pages/observations.tsx";
import {
  createConversation,
  listConversations,
  removeConversation,
} from "./conversations/conversations.ts";
import { askQuestion } from "./conversations/turns.ts";
import { getFeedbackPreference, setFeedbackPreference } from "./modes.ts";
import { privateFeedback } from "./pages/private.tsx";

/** It takes no member's id, so there is no way to ask for anyone else's. */
export const getPracticePage = operation({
  name: "getPracticePage",
  method: "GET",
  path: "/me/practices",
  summary: "Read your own standing in each practice",
  access: authors,
  query: standingQuery,
  reply: practicePageView,
  async run(context) {
    const { workspace, caller, query } = context;
    const found = await practicePage(context, workspace.id, caller.id, query);
    if (query.practice === undefined || found.practices.length > 0) return found;
    return refuse(
      "not_found",
      "standing_not_found",
      `None of your work has an answer to a practice "${query.practice}".`,
    );
  },
});

const tones = {
  too_early: "plain",
  needs_attention: "warn",
  mixed: "busy",
  strong: "good",
} as const;
const titleCharacters = 80;
const historyShown = 12;

function Remarks({ summary, of }: { summary: string; of: Standing["examples"] }) {
  return (
    <Fold summary={summary} open>
      {of.map(({ title, message, citation }) => [
        <p class="written">
          {message} <small>{title}</small>
        </p>,
        citation && <Quote of={citation} />,
      ])}
    </Fold>
  );
}

function PracticeStanding({ of, base, alone }: { of: Standing; base: string; alone: boolean }) {
  const { practice, standing, trend, history, examples, exampleCount, nextStep } = of;
  const seen = nextStep && `Seen in ${count(nextStep.items, "piece")} of work`;
  const good = exampleCount > 0 && count(exampleCount, "good example");
  const quotesAt = `${base}/me?practice=${encodeURIComponent(practice)}`;
  return (
    <li class="stack tight">
      <div class="spread">
        <span>
          <PracticeLink of={practice} title={of.title} />{" "}
          <Badge tone={tones[standing]}>{sentence(standing)}</Badge>{" "}
          {trend && <small>{trend}</small>}
        </span>
        <span class="ladder">
          {history
            .slice(0, historyShown)
            .toReversed()
            .map(({ itemId, title, outcome }) => (
              <a
                class={outcome === "met" ? "rung good" : "rung bad"}
                href={`${base}/items/${itemId}`}
                title={`${sentence(outcome)}: ${title ?? "untitled work"}`}
              >
                <Icon name={outcome === "met" ? "yes" : "no"} />
              </a>
            ))}
        </span>
      </div>
      {nextStep && (
        <Note>
          <strong>One next step</strong>
          <Markdown text={nextStep.text} />
        </Note>
      )}
      {alone ? (
        <>
          {seen && <Remarks summary={seen} of={nextStep.basis} />}
          {good && <Remarks summary={good} of={examples} />}
        </>
      ) : (
        (seen || good) && (
          <Meta of={[<a href={quotesAt}>{[seen, good].filter(Boolean).join(" · ")}</a>]} />
        )
      )}
    </li>
  );
}

export const standingPage = page({
  path: "/me",
  section: "me",
  access: authors,
  async render(context) {
    const { db, workspace, call, base, query } = context;
    const { practice } = query;
    const [{ accounts, practices }, preference, conversations, said, model] = await Promise.all([
      // Each review that is quoted takes a blob, so only one practice's quotes are read at a time.
      call(getPracticePage, { query: practice ? { practice } : { quotes: "none" } }),
      call(getFeedbackPreference),
      call(listConversations, { query: { cursor: query.cursor, limit: 20 } }),
      !practice && privateFeedback(context),
      assignedModel(db, workspace.id, "conversation"),
    ]);

    const side = (
      <>
        <Panel title={<Term of="conversation">Ask about it</Term>} flush>
          <div class="padded">
            <Form name="ask" submit="Ask">
              <TextArea
                name="question"
                label="Your question"
                hint={model ? undefined : "Nothing can answer until an admin adds a model."}
                placeholder="What should I work on first?"
                required
              />
            </Form>
          </div>
          <ul class="list ruled">
            {conversations.data.map(({ id, title, createdAt }) => (
              <li>
                <a class="title" href={`${base}/conversations/${id}`}>
                  {title}
                </a>
                <small>
                  <Time at={createdAt} />
                </small>
              </li>
            ))}
          </ul>
          <Pager next={conversations.next} />
        </Panel>
        <Panel>
          <Form name="prefer" submit="Save" look="plain">
            <Check
              name="onWork"
              label="Post feedback on my work"
              hint="This page goes on either way."
              checked={preference.onWork}
            />
          </Form>
        </Panel>
      </>
    );

    return {
      title: (practice && practices[0]?.title) || "Your practice",
      crumbs: practice ? [["Your practice", `${base}/me`]] : undefined,
      lead: (
        <>
          Your <Term of="standing" />
          {accounts.length > 0 && ` as ${accounts.join(", ")}`}, weighted toward recent work. No
          other member sees this page.
        </>
      ),
      body: (
        <Split side={side}>
          {said}
          <Panel flush>
            {accounts.length === 0 ? (
              <Empty title="Assay cannot tell which work is yours">
                Link your forge account on <a href={`${base}/account`}>your account page</a>, or ask
                an admin to.
              </Empty>
            ) : (
              practices.length === 0 && <Empty title="None of your work has been reviewed yet" />
            )}
            <ul class="list">
              {practices.map((standing) => (
                <PracticeStanding of={standing} base={base} alone={Boolean(practice)} />
              ))}
            </ul>
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    async ask({ call, fields, base }) {
      const question = fields.text("question").trim();
      // Masked first, since a token that is cut short is no longer known for one.
      fields.sentAs.set("title", "question");
      const title = clip(mask(question), titleCharacters);
      const { id } = await call(createConversation, { body: { title } });
      const asked = await orRefusal(call(askQuestion, { params: { id }, body: { question } }));
      if (isRefusal(asked)) await call(removeConversation, { params: { id } });
      must(asked);
      return { to: `${base}/conversations/${id}` };
    },
    async prefer({ call, fields }) {
      await call(setFeedbackPreference, { body: { onWork: fields.flag("onWork") } });
      return { notice: "Saved." };
    },
  },
});
