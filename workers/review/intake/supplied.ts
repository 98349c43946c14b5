import * as z from "zod";
import { putBlob } from "../../../adapters/platform/blobs.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { paced } from "../../../adapters/platform/room.ts";
import { unpackArchive } from "../../../adapters/review/examine/checkouts/unpack.ts";
import {
  account,
  maskedRecord,
  workAddress,
  workKind,
  workRecord,
} from "../../../core/forges/record.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { httpUrl } from "../../../core/platform/api/shapes.ts";
import { checkoutLimits, workLimits } from "../../../core/platform/limits.ts";
import { preparingSupplied } from "../../../core/review/examine/sources/supplied.ts";
import type { WorkCommands } from "../../../core/review/intake/state.ts";
import type { Subject } from "../../console/subject.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { checkPracticeNames, requestOptions, requestOutcome } from "../examine/requests.ts";
import { reachPlace } from "../practices/reading.ts";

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
  rules: ["Each key of `sources` is a kind of source, and its text is in the format of that kind."],
  access: authors,
  body: suppliedItem,
  maxBodyBytes: workLimits.suppliedItemBytes,
  reply: requestOutcome,
  status: 202,
  async run(context) {
    const { env, caller, body, now, receipt } = context;
    const { key, sources, practices, force, silent, author, project: projectName, ...work } = body;
    const place = await reachPlace(context, projectName);
    if (isRefusal(place)) return place;

    const stored =
      (await checkPracticeNames(context, place.projectId, practices)) ??
      (await storeSources(context, sources));
    if (isRefusal(stored)) return stored;

    // The prefixes keep a caller from writing into a forge's item, or under a forge account.
    const person = author && { bot: false, ...author, id: `supplied:${author.id ?? author.login}` };
    const record = maskedRecord(
      workRecord.parse({ ...work, ...stored, author: person, updatedAt: now }),
    );
    const send = commandsOf<WorkCommands>(env, workAddress(place, work.kind, `supplied:${key}`));
    const request = { record, practices, force, silent, by: actorOf(caller) };
    return send("requestReview", { ...request, origin: "request" }, receipt);
  },
});

const uploadCheckout = operation({
  name: "uploadCheckout",
  method: "POST",
  path: "/checkouts",
  summary: "Upload a repository's files, as a gzipped tar with one top folder",
  rules: ["The body is a gzipped tar of the files."],
  access: authors,
  upload: "application/gzip",
  maxBodyBytes: checkoutLimits.uploadBytes,
  reply: z.object({
    id: z.string().describe("Give it as an item's `checkout` source, or to a scan."),
    files: z.int(),
  }),
  status: 201,
  async run({ env, workspace, request }) {
    if (!request?.body)
      return refuse("invalid", "invalid_archive", "Send the archive as the body.");

    const manifest = await unpackArchive(env, workspace.id, request.body);
    if ("failed" in manifest) {
      return manifest.failed === "too_large"
        ? refuse("too_large", "checkout_too_large", manifest.detail)
        : refuse("invalid", "invalid_archive", manifest.detail);
    }
    const id = await putBlob(env, workspace.id, "checkouts", JSON.stringify(manifest));
    return { id, files: manifest.files.length };
  },
});

export const checkoutsSubject: Subject = { title: "Checkouts", operations: [uploadCheckout] };
