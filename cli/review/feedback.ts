import type { Command } from "commander";
import { cite, counted } from "../../core/platform/wording.ts";
import type { FeedbackView } from "../../core/review/feedback/view.ts";
import type { ApiClient } from "../platform/client/client.ts";
import { clientFor, show } from "../platform/client/command.ts";
import { listingCommand, type ProjectOptions, projectPath } from "../platform/client/project.ts";
import { CliError, confirmed, printable, printJson } from "../platform/terminal.ts";

const decidedAtOnce = 50;
const itemsAtOnce = 100;

interface Item {
  id: string;
  title: string;
  url: string | null;
}

async function awaiting(client: ApiClient, { project }: ProjectOptions): Promise<FeedbackView[]> {
  const wanted = project && (await client.get<{ id: string }>(projectPath(project))).id;
  const all = await Array.fromAsync(
    client.list<FeedbackView>("/feedback?status=awaiting_approval"),
  );
  return all.filter(({ projectId }) => !wanted || projectId === wanted);
}

function byItem(pieces: FeedbackView[]): [string, FeedbackView[]][] {
  return [...Map.groupBy(pieces, ({ itemId }) => itemId)];
}

/** Each item's title and address, by its id. */
async function headingsOf(client: ApiClient, pieces: FeedbackView[]): Promise<Map<string, string>> {
  const ids = [...new Set(pieces.map(({ itemId }) => itemId))];
  const headings = new Map<string, string>();
  for (let from = 0; from < ids.length; from += itemsAtOnce) {
    const path = `/items?ids=${ids.slice(from, from + itemsAtOnce).join()}`;
    for await (const { id, title, url } of client.list<Item>(path))
      headings.set(id, `${title}  ${url ?? ""}`.trim());
  }
  return headings;
}

/** Each piece whole, since it is posted as it reads. The margin keeps it apart from our own lines. */
function printItem(heading: string | undefined, pieces: FeedbackView[]): void {
  const lines = pieces.flatMap(({ id, practice, severity, location, text }) => [
    "",
    [id, severity, practice, location && cite(location)].filter(Boolean).join("  "),
    ...text.split("\n").map((line) => `| ${line}`),
  ]);
  console.log(printable([heading, ...lines, ""].join("\n")));
}

async function list(options: ProjectOptions): Promise<void> {
  const client = clientFor(options);
  const waiting = await awaiting(client, options);
  if (options.json) return printJson(waiting);

  const headings = await headingsOf(client, waiting);
  for (const [item, pieces] of byItem(waiting)) printItem(headings.get(item), pieces);
  if (waiting.length === 0) console.log("No feedback waits for approval.");
}

function deciding(decision: "approve" | "reject", done: string) {
  return async (ids: string[], options: ProjectOptions): Promise<void> => {
    const asks = ids.length === 0;
    if (asks && (!process.stdin.isTTY || options.json))
      throw new CliError("Name the pieces by their ids, which `assay feedback list` shows.");

    const client = clientFor(options);
    const read = (id: string) => client.get<FeedbackView>(`/feedback/${encodeURIComponent(id)}`);
    const chosen = await (asks ? awaiting(client, options) : Promise.all(ids.map(read)));
    const headings = await headingsOf(client, asks ? chosen : []);
    const decided: FeedbackView[] = [];
    for (const [item, pieces] of byItem(chosen)) {
      if (asks) printItem(headings.get(item), pieces);
      if (asks && !(await confirmed(`Do you ${decision} ${counted(pieces.length, "piece")}?`)))
        continue;

      for (let from = 0; from < pieces.length; from += decidedAtOnce) {
        const order = { ids: pieces.slice(from, from + decidedAtOnce).map(({ id }) => id) };
        const reply = await client.post<{ data: FeedbackView[] }>(`/feedback/${decision}`, order);
        decided.push(...reply.data);
      }
    }
    show(options, decided, ({ length }) => [`${done} ${counted(length, "piece")} of feedback.`]);
  };
}

export function feedbackVerbs(program: Command): void {
  const group = program
    .command("feedback")
    .description("read, approve or reject what waits to be posted");

  listingCommand(group, "list", "show the feedback that waits for approval").action(list);
  listingCommand(
    group,
    "approve [ids...]",
    "post it as it reads; with no ids, show and ask",
  ).action(deciding("approve", "Approved"));
  listingCommand(group, "reject [ids...]", "turn it down; with no ids, show and ask").action(
    deciding("reject", "Rejected"),
  );
}
