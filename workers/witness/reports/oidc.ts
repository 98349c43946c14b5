import { and, eq, isNull } from "drizzle-orm";
import * as z from "zod";
import { tokens, workspaces } from "../../../adapters/platform/tables.ts";
import { mintToken } from "../../../adapters/platform/workspaces.ts";
import { verifyRunToken } from "../../../adapters/witness/oidc.ts";
import { connections, projects } from "../../../adapters/workspaces/tables.ts";
import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso, timestamp } from "../../../core/platform/api/shapes.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { deploymentOperation } from "../../platform/operation.ts";

export const oidcTokenPrefix = "oidc";
const lifetimeMs = 15 * 60_000;

const foreign = refuse(
  "unauthenticated",
  "oidc_invalid",
  "The token is not from this project's repository on GitHub.",
);

export const exchangeRunToken = deploymentOperation({
  name: "exchangeRunToken",
  method: "POST",
  path: "/v1/oidc/github",
  summary: "Exchange a GitHub Actions OIDC token for a short-lived reporter token of one project",
  access: "public",
  body: z.strictObject({
    workspace: z.string().max(100),
    project: z.string().max(100),
    token: z.string().max(16_384).describe("Its audience is the server's public address."),
  }),
  reply: z.object({ token: z.string(), expiresAt: timestamp }),
  status: 201,
  async run({ db, body, origin, now, commit }) {
    const found = await db
      .select({ project: projects, apiUrl: connections.apiUrl })
      .from(workspaces)
      .innerJoin(
        projects,
        and(eq(projects.workspaceId, workspaces.id), eq(projects.slug, body.project)),
      )
      .innerJoin(
        connections,
        and(eq(connections.id, projects.connectionId), eq(connections.forge, "github")),
      )
      .where(and(eq(workspaces.slug, body.workspace), isNull(workspaces.deletedAt)))
      .get();
    if (!found) return foreign;

    const claims = await verifyRunToken(body.token, found.apiUrl, origin);
    if (isRefusal(claims)) return claims;
    const { id: projectId, workspaceId, repositoryId } = found.project;
    if (claims.repository_id !== repositoryId) return foreign;

    const name = `run ${claims.run_id} of ${claims.workflow_ref}`.slice(0, 200);
    const { secret, row } = mintToken({
      workspaceId,
      projectId,
      kind: "reporter",
      name,
      createdAt: now,
      expiresAt: now + lifetimeMs,
    });
    // The id comes from the token's own, so that each is exchanged once.
    const stored = db
      .insert(tokens)
      .values({ ...row, id: derivedId(oidcTokenPrefix, projectId, claims.jti) });
    const replayed = refuse(
      "unauthenticated",
      "oidc_replayed",
      "This token has been exchanged already.",
    );
    return commit(
      [stored],
      { token: secret, expiresAt: iso(row.expiresAt) },
      { "tokens.id": replayed },
    );
  },
});
