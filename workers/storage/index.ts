import type { Subject } from "../api/operation.ts";
import { continueDeletions, deleteWorkspace, listDeletions } from "./deletions.ts";
import { continueErasures, erasePerson, listErasures } from "./erasures.ts";
import { applyRetention } from "./retention.ts";
import { getRetention, updateRetention } from "./settings.ts";

export const storageSubject: Subject = {
  title: "Stored data",
  operations: [
    getRetention,
    updateRetention,
    erasePerson,
    listErasures,
    deleteWorkspace,
    listDeletions,
  ],

  async sweep(env, db, now) {
    await Promise.all([
      continueDeletions(env, db, now),
      continueErasures(env, db),
      applyRetention(env, db, now),
    ]);
  },
};
