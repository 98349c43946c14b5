import * as z from "zod";
import { findProjectOn } from "../../adapters/forges/project-records.ts";
import type { ForgeService, JobIdentity } from "../../adapters/forges/service.ts";
import { forgeServices } from "../../adapters/forges/services/index.ts";
import { mintToken, storeToken } from "../../adapters/platform/workspaces.ts";
import { isRefusal, refuse } from "../../core/platform/api/refusal.ts";
import { iso, timestamp } from "../../core/platform/api/shapes.ts";
import { derivedId } from "../../core/platform/digest.ts";
import { minuteMs } from "../../core/platform/time.ts";
import { deploymentOperation } from "../platform/operation.ts";

export const oidcTokenPrefix = "oidc";
const lifetimeMs = 15 * minuteMs;

function exchangeOf(forge: ForgeService, identity: JobIdentity) {
  const foreign = refuse(
    "unauthenticated",
    "oidc_invalid",
    `The token is not from this project's repository on ${forge.title}.`,
  );

  return deploymentOperation({
    name: identity.operationName,
    method: "POST",
    path: `/v1/oidc/${forge.name}`,
    summary: `Exchange a ${identity.ciTitle} OIDC token for a short-lived reporter token of one project`,
    access: "public",
    body: z.strictObject({
      workspace: z.string().max(100),
      project: z.string().max(100),
      token: z.string().max(16_384).describe("Its audience is the server's public address."),
    }),
    reply: z.object({ token: z.string(), expiresAt: timestamp }),
    status: 201,
    async run({ db, body, origin, now, commit }) {
      const found = await findProjectOn(db, forge.name, body);
      if (!found) return foreign;

      const proved = await identity.verify(body.token, found.apiUrl, origin);
      if (isRefusal(proved)) return proved;
      const { id: projectId, workspaceId, repositoryId } = found.project;
      if (proved.repositoryId !== repositoryId) return foreign;

      const { secret, row } = mintToken({
        workspaceId,
        projectId,
        kind: "reporter",
        name: proved.name.slice(0, 200),
        createdAt: now,
        expiresAt: now + lifetimeMs,
      });
      // The id comes from the token's own, so that each is exchanged once.
      const id = derivedId(oidcTokenPrefix, projectId, proved.tokenId);
      const replayed = refuse(
        "unauthenticated",
        "oidc_replayed",
        "This token has been exchanged already.",
      );
      return commit(
        storeToken(db, { ...row, id }),
        { token: secret, expiresAt: iso(row.expiresAt) },
        { "tokens.id": replayed },
      );
    },
  });
}

/** One for each forge whose CI jobs can prove who they are. */
export const runTokenExchanges = forgeServices.flatMap((forge) =>
  forge.jobIdentity ? [exchangeOf(forge, forge.jobIdentity)] : [],
);
