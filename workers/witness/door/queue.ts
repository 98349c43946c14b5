import * as z from "zod";
import { unverifiedDependencies } from "../../../adapters/ledger/requirements.ts";
import { pageOfOpenDoors } from "../../../adapters/witness/doors.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import { authors } from "../../../core/platform/access.ts";
import { iso, pageOf, timestamp } from "../../../core/platform/api/shapes.ts";
import { retold } from "../../../core/witness/door/claims.ts";
import { dossier, inDependencyOrder } from "../../../core/witness/door/door.ts";
import { projectPageQuery, reachOf } from "../../ledger/reach.ts";
import { operation } from "../../platform/operation.ts";

export const doorHeading = z.object({
  reference: z.string(),
  title: z.string(),
  project: z.string(),
  waitsFor: z.array(z.string()).describe("Requirements beneath it, which are judged first."),
});

const queuedDoor = dossier
  .pick({
    digest: true,
    disagreements: true,
    missing: true,
    ladder: true,
    head: true,
    pullRequest: true,
  })
  .extend({ ...doorHeading.shape, requirementId: z.string(), openedAt: timestamp });

export const listDoors = operation({
  name: "listDoors",
  method: "GET",
  path: "/doors",
  summary: "List the work awaiting verdict, oldest first, each after those that it depends on",
  access: authors,
  query: projectPageQuery,
  reply: pageOf(queuedDoor),
  reach: (context) => reachOf(context, context.query.project),
  async run({ db, query }, reach) {
    const { data, next } = await pageOfOpenDoors(db, reach, query);
    const ids = data.map(({ door }) => door.requirementId);
    const waits = await unverifiedDependencies(db, ids);
    const entries = data.map(
      ({ door: { requirementId, openedAt, dossier }, number, title, project }) => {
        const { digest, disagreements, missing, ladder, head, pullRequest } = retold(dossier);
        return {
          requirementId,
          reference: referenceOf(number),
          title,
          project,
          openedAt: iso(openedAt ?? 0),
          waitsFor: waits.get(requirementId) ?? [],
          digest,
          disagreements,
          missing,
          ladder,
          head,
          pullRequest,
        };
      },
    );

    return { data: inDependencyOrder(entries), next };
  },
});
