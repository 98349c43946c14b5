import * as z from "zod";
import { getBlob, putBlob } from "../../../adapters/platform/blobs.ts";
import { contextEntry } from "../../../core/ledger/packets/packet.ts";
import { requirementView } from "../../../core/ledger/requirements/views.ts";
import { filing, label } from "../../../core/ledger/requirements/words.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound, refuse } from "../../../core/platform/api/refusal.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { daySeconds } from "../../../core/platform/time.ts";
import { operation } from "../../platform/operation.ts";
import { commandsFor, reachRequirement } from "../requirements/reach.ts";

const yearSeconds = 365 * daySeconds;

export const attachContext = operation({
  name: "attachContext",
  method: "POST",
  path: "/requirements/{requirement}/context",
  summary: "Attach reference text for the packet; the same text is stored once",
  access: authors,
  body: z.strictObject({
    text: z
      .string()
      .min(1)
      .refine((text) => !text.includes("\0"), "context is text, and this holds a NUL"),
    label: label.default("context"),
    priority: filing.shape.priority.default(0),
    expiresInSeconds: z
      .int()
      .min(1)
      .max(10 * yearSeconds)
      .optional(),
  }),
  reply: requirementView,
  status: 201,
  async run(context) {
    const { env, workspace, caller, body, now, receipt } = context;
    const send = await commandsFor(context, context.params.requirement);
    if (isRefusal(send)) return send;

    const expiresAt = body.expiresInSeconds ? now + body.expiresInSeconds * 1000 : null;
    const text = mask(body.text);
    const entry = contextEntry(text, { ...body, expiresAt });
    const maxBytes = ledgerLimits.contextBytes;
    if (entry.bytes > maxBytes) {
      const detail = `The text is ${entry.bytes} bytes, and the limit is ${maxBytes}.`;
      return refuse("too_large", "context_too_large", detail, { maxBytes });
    }
    await putBlob(env, workspace.id, "context", text);
    return send("attachContext", { context: entry, by: actorOf(caller) }, receipt);
  },
});

export const getContext = operation({
  name: "getContext",
  method: "GET",
  path: "/requirements/{requirement}/context/{digest}",
  summary: "Read attached context",
  access: authors,
  reply: z.object({ digest: z.string(), text: z.string() }),
  async run(context) {
    const { digest, requirement } = context.params;
    const found = await reachRequirement(context, requirement);
    if (isRefusal(found)) return found;

    const attached = found.requirement.contexts.some((entry) => entry.digest === digest);
    const address = { workspaceId: context.workspace.id, shelf: "context" as const, digest };
    const blob = attached ? await getBlob(context.env, address) : null;
    return blob ? { digest, text: await blob.text() } : notFound("context", digest);
  },
});

export const removeContext = operation({
  name: "removeContext",
  method: "DELETE",
  path: "/requirements/{requirement}/context/{digest}",
  summary: "Leave attached context out of later packets",
  access: authors,
  reply: requirementView,
  async run(context) {
    const { digest, requirement } = context.params;
    const send = await commandsFor(context, requirement);
    return isRefusal(send) ? send : send("removeContext", { digest, by: actorOf(context.caller) });
  },
});
