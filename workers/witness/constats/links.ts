import * as z from "zod";
import { newId, newSecret } from "../../../adapters/platform/ids.ts";
import {
  findLink,
  findLinkedConstat,
  pageOfLinks,
  revokeLink,
  storeLink,
  viewConstat,
} from "../../../adapters/witness/constats.ts";
import { findCitedBlob } from "../../../adapters/witness/evidence.ts";
import { type ListedKey, openKeyring } from "../../../adapters/witness/keys.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import {
  displayName,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
  viewerOf,
} from "../../../core/platform/api/shapes.ts";
import { sha256 } from "../../../core/platform/digest.ts";
import { daySeconds } from "../../../core/platform/time.ts";
import type { ConstatView } from "../../../core/witness/constats/constat.ts";
import { audit, operation, type Visit } from "../../platform/operation.ts";
import { evidenceResponse } from "../evidence.ts";
import { type ConstatReading, reachConstat, readConstat } from "./constats.ts";

const linkView = z.object({
  id: z.string(),
  label: z.string().nullable(),
  createdBy: z.string(),
  createdAt: timestamp,
  expiresAt: timestamp.nullable(),
  revokedAt: timestamp.nullable(),
});

const viewLink = viewerOf(linkView);

export const createConstatLink = operation({
  name: "createConstatLink",
  method: "POST",
  path: "/projects/{project}/constats/{number}/links",
  summary: "Make a link that shows one constat and its evidence with no account; it is shown once",
  access: authors,
  body: z.strictObject({
    label: displayName.optional().describe("Who or what it is for. Only members see it."),
    expiresInSeconds: z
      .int()
      .min(1)
      .max(3650 * daySeconds)
      .optional(),
  }),
  reply: linkView.extend({ url: z.string() }),
  status: 201,
  async run(context) {
    const { db, caller, body, now, origin, commit } = context;
    const constat = await reachConstat(context, context.params);
    if (isRefusal(constat)) return constat;

    const secret = newSecret("link");
    const link = {
      id: newId("lnk"),
      workspaceId: constat.workspaceId,
      constatId: constat.id,
      hash: sha256(secret),
      label: body.label ?? null,
      createdBy: caller.id,
      createdAt: now,
      revokedAt: null,
      expiresAt: body.expiresInSeconds ? now + body.expiresInSeconds * 1000 : null,
    };
    const made = audit(context, "constat_link.made", link.id, {
      projectId: constat.projectId,
      constat: constat.number,
    });
    return commit([...storeLink(db, link), made], {
      ...viewLink(link),
      url: `${origin}/shared/${secret}`,
    });
  },
});

export const listConstatLinks = operation({
  name: "listConstatLinks",
  method: "GET",
  path: "/projects/{project}/constats/{number}/links",
  summary: "List a constat's links, without their secrets",
  access: authors,
  query: pageQuery,
  reply: pageOf(linkView),
  async run(context) {
    const constat = await reachConstat(context, context.params);
    if (isRefusal(constat)) return constat;
    return mapPage(await pageOfLinks(context.db, constat.id, context.query), viewLink);
  },
});

export const revokeConstatLink = operation({
  name: "revokeConstatLink",
  method: "DELETE",
  path: "/projects/{project}/constats/{number}/links/{link}",
  summary: "Revoke a link at once",
  access: authors,
  reply: z.null(),
  async run(context) {
    const { db, params, now, commit } = context;
    const constat = await reachConstat(context, params);
    if (isRefusal(constat)) return constat;

    const link = await findLink(db, constat.id, params.link);
    if (!link) return notFound("link", params.link);
    if (link.revokedAt) return null;
    return commit(
      [
        ...revokeLink(db, link, now),
        audit(context, "constat_link.revoked", link.id, {
          projectId: constat.projectId,
          constat: constat.number,
        }),
      ],
      null,
    );
  },
});

const noLink = refuse(
  "not_found",
  "link_not_found",
  "This link has been revoked, has expired or never existed.",
);

interface SharedConstat {
  reading: ConstatReading;
  constat: ConstatView;
  keys: { keys: ListedKey[] };
  workspaceName: string;
}

export async function sharedConstat(
  visit: Visit,
  secret: string,
): Promise<SharedConstat | Refusal> {
  const found = await findLinkedConstat(visit.db, secret, visit.now);
  if (!found) return noLink;

  const { row, workspaceName } = found;
  const [reading, constat, { keys }] = await Promise.all([
    readConstat(visit, row),
    viewConstat(visit.db, row),
    openKeyring(visit.env, visit.db, row.workspaceId),
  ]);
  return { reading, constat, keys: { keys }, workspaceName };
}

/** One of the files that the linked constat cites, by its `blob.digest`. */
export async function sharedEvidence(
  visit: Visit,
  secret: string,
  digest: string,
): Promise<Response | Refusal> {
  const found = await findLinkedConstat(visit.db, secret, visit.now);
  if (!found) return noLink;

  const cited = await findCitedBlob(visit.db, found.row.verdictId, digest);
  return cited ? evidenceResponse(visit.env, cited) : notFound("evidence", digest);
}
