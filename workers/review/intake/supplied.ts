import * as z from "zod";
import { putBlob } from "../../../adapters/platform/blobs.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { paced } from "../../../adapters/platform/room.ts";
import { account, workAddress, workKind, workRecord } from "../../../core/forges/record.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal } from "../../../core/platform/api/refusal.ts";
import { httpUrl } from "../../../core/platform/api/shapes.ts";
import { workLimits } from "../../../core/platform/limits.ts";
import { preparingSupplied } from "../../../core/review/examine/sources/supplied.ts";
import type { WorkCommands } from "../../../core/review/intake/state.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { checkPracticeNames, requestOptions, requestOutcome } from "../examine/requests.ts";

const shortText = z.string().min(1).max(workLimits.titleCharacters);

export const suppliedItem = requestOptions.extend({
  kind: workKind,
  key: shortText.describe("Your name for the item. The same key again is a new version of it."),
  project: z.string().optional(),
  title: z.string().max(workLimits.titleCharacters),
  body: z.string().max(workLimits.bodyCharacters).optional(),
  url: httpUrl.optional(),
  author: account.partial({ id: true, bot: true }).optional(),
  head: shortText.optional(),
  base: shortText.optional(),
  sources: z.record(z.string(), z.string()).default({}).describe("Text by kind of source."),
});

/** Checks every source before it stores any. */
export async function storeSources(
  { env, workspace }: Scope,
  sources: Record<string, string>,
): Promise<{ supplied: Record<string, string> } | Refusal> {
  const prepared: [kind: string, stored: string][] = [];
  for (const [kind, text] of Object.entries(sources)) {
    const source = await paced(preparingSupplied(kind, text));
    if (isRefusal(source)) return source;
    prepared.push([kind, source.stored]);
  }

  const digests = prepared.map(async ([kind, stored]) => [
    kind,
    await putBlob(env, workspace.id, "sources", stored),
  ]);
  return { supplied: Object.fromEntries(await Promise.all(digests)) };
}

export const supplyItem = operation({
  name: "supplyItem",
  method: "POST",
  path: "/items",
  summary: "Review work from anywhere, such as a commit range or a document, sent with its sources",
  access: authors,
  body: suppliedItem,
  maxBodyBytes: workLimits.suppliedItemBytes,
  reply: requestOutcome,
  status: 202,
  async run(context) {
    const { env, workspace, caller, body, now, receipt } = context;
    const { key, sources, practices, force, silent, author, project: projectName, ...work } = body;
    const project = projectName === undefined ? null : await reachProject(context, projectName);
    if (isRefusal(project)) return project;
    const place = { workspaceId: workspace.id, projectId: project?.id ?? null };

    const stored =
      (await checkPracticeNames(context, place.projectId, practices)) ??
      (await storeSources(context, sources));
    if (isRefusal(stored)) return stored;

    // The prefixes keep a caller from writing into a forge's item, or under a forge account.
    const person = author && { bot: false, ...author, id: `supplied:${author.id ?? author.login}` };
    const record = workRecord.parse({ ...work, ...stored, author: person, updatedAt: now });
    const send = commandsOf<WorkCommands>(env, workAddress(place, work.kind, `supplied:${key}`));
    const request = { record, practices, force, silent, by: actorOf(caller) };
    return send("requestReview", { ...request, origin: "request" }, receipt);
  },
});
