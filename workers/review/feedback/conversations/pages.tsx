import { authors } from "../../../../core/platform/access.ts";
import type { TurnView } from "../../../../core/review/feedback/conversation.ts";
import { page, wholeList } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { TextArea } from "../../../console/ui/inputs.tsx";
import { Note } from "../../../console/ui/parts.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { removeConversation } from "./conversations.ts";
import { askQuestion, listTurns, resumeTurn, stopTurn, streamTurn } from "./turns.ts";

function Turn({ of, last, path }: { of: TurnView; last: boolean; path: string }) {
  const { id, question, answer, status, stopReason, stopDetail } = of;
  const running = status === "running";
  return (
    <>
      <p class="question written">{question}</p>
      {(answer || running) && (
        <p class="written" data-stream={running ? `${path}/turns/${id}` : undefined}>
          {answer || "Thinking…"}
        </p>
      )}
      {running && (
        <div class="row">
          <Action name="stop" id={id} label="Stop" />
          <noscript>
            <a href={path}>Reload for more of the answer</a>
          </noscript>
        </div>
      )}
      {!running && status !== "complete" && (
        <Note tone={status === "failed" ? "warn" : "plain"}>
          <div class="lined">
            <span>{stopDetail || `${sentence(stopReason ?? status)}.`}</span>
            {last && <Action name="resume" id={id} label="Go on" />}
          </div>
        </Note>
      )}
    </>
  );
}

export const conversationPage = page({
  path: "/conversations/{id}",
  section: "me",
  access: authors,
  async render(context) {
    const { base, params } = context;
    const turns = await wholeList(context, listTurns);
    const last = turns.at(-1);
    return {
      title: "Conversation",
      crumbs: [["Your practice", `${base}/me`]],
      lead: "A model answers from your own feedback, and can be wrong. Only you see this.",
      actions: (
        <Action
          name="remove"
          label="Remove"
          confirm="Remove this conversation, with all that was said?"
        />
      ),
      body: (
        <div class="stack narrow">
          {turns.map((turn) => (
            <Turn of={turn} last={turn === last} path={`${base}/conversations/${params.id}`} />
          ))}
          {last?.status !== "running" && (
            <Form name="ask" submit="Ask">
              <TextArea name="question" label="Your next question" required />
            </Form>
          )}
        </div>
      ),
    };
  },
  forms: {
    async ask({ call, fields }) {
      await call(askQuestion, { body: { question: fields.text("question") } });
      return {};
    },
    async stop({ call, id }) {
      await call(stopTurn, { params: { turn: id } });
      return {};
    },
    async resume({ call, id }) {
      await call(resumeTurn, { params: { turn: id } });
      return {};
    },
    async remove({ call, base }) {
      await call(removeConversation);
      return { notice: "The conversation is removed.", to: `${base}/me` };
    },
  },
});

export const answerStream = page({
  path: "/conversations/{id}/turns/{turn}",
  section: "me",
  access: authors,
  render: ({ call }) => call(streamTurn),
});
