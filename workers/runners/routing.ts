import { desc, eq } from "drizzle-orm";
import * as z from "zod";
import { standingRefusals } from "../../adapters/records/requirements/refusals.ts";
import { runners } from "../../adapters/records/runners/tables.ts";
import { isRefusal } from "../../core/api/refusal.ts";
import { apiLimits } from "../../core/limits/api.ts";
import { mandatoryBytesOf } from "../../core/packets/packet.ts";
import { demandOf } from "../../core/requirements/readiness.ts";
import type { Requirement } from "../../core/requirements/requirement.ts";
import { undeclaredProfile } from "../../core/runners/profile.ts";
import { reason, reasonsAgainst } from "../../core/runners/routing.ts";
import { authors } from "../../core/workspaces/access.ts";
import { operation, type Scope } from "../api/operation.ts";
import { reachRequirement } from "../requirements/reach.ts";

const route = z.object({
  runner: z.string().nullable().describe("Null stands for any runner that declares no profile."),
  eligible: z.boolean(),
  reasons: z.array(reason),
});

export async function routesOf(
  { db, now }: Scope,
  requirement: Requirement,
): Promise<z.infer<typeof route>[]> {
  const declared = await db
    .select()
    .from(runners)
    .where(eq(runners.projectId, requirement.projectId))
    .orderBy(desc(runners.declaredAt))
    .limit(apiLimits.pageRows);

  const mandatoryBytes = mandatoryBytesOf(requirement, await standingRefusals(db, requirement));
  const demand = { ...demandOf(requirement), mandatoryBytes };
  return [...declared, { ...undeclaredProfile, name: null }].map((profile) => {
    const reasons = reasonsAgainst(profile, demand, now);
    return { runner: profile.name, eligible: reasons.length === 0, reasons };
  });
}

export const routeRequirement = operation({
  name: "routeRequirement",
  method: "GET",
  path: "/requirements/{requirement}/routing",
  summary: "Say which runners could take a requirement, and why not the others",
  access: authors,
  reply: z.object({ routes: z.array(route), executionAuthorized: z.literal(false) }),
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    if (isRefusal(found)) return found;
    return {
      routes: await routesOf(context, found.requirement),
      executionAuthorized: false as const,
    };
  },
});
