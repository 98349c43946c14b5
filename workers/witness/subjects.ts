import { inArray, lt } from "drizzle-orm";
import { uploads } from "../../adapters/witness/evidence-tables.ts";
import { witnessLimits } from "../../core/platform/limits.ts";
import type { Subject } from "../platform/operation.ts";
import { allowPullRequest, listArrivals } from "./arrivals.ts";
import {
  getChainHead,
  getConstat,
  getConstatReading,
  listConstats,
  listKeys,
  rotateKey,
} from "./constats/constats.ts";
import { createConstatLink, listConstatLinks, revokeConstatLink } from "./constats/links.ts";
import { getDoorDiff } from "./door/diff.ts";
import { getDoor, lookAgain, recordManualReview } from "./door/door.ts";
import { listDoors } from "./door/queue.ts";
import { downloadEvidence, listEvidence } from "./evidence.ts";
import {
  abandonRelease,
  getRelease,
  listReleases,
  reportRelease,
  requeueRelease,
  takeRelease,
  waiveRelease,
} from "./releases/releases.ts";
import { exchangeRunToken } from "./reports/oidc.ts";
import { listNamedChecks, uploadPreview, uploadReport } from "./reports/uploads.ts";
import { getWitnessSettings, updateWitnessSettings } from "./settings.ts";
import { getVerdict, giveVerdict, listVerdicts } from "./verdicts/verdicts.ts";

export const constatsSubject: Subject = {
  title: "Constats",
  operations: [
    listConstats,
    getConstat,
    getConstatReading,
    getChainHead,
    listKeys,
    rotateKey,
    createConstatLink,
    listConstatLinks,
    revokeConstatLink,
  ],
};

export const doorSubject: Subject = {
  title: "The door",
  operations: [listDoors, getDoor, getDoorDiff, lookAgain, recordManualReview],
};

export const evidenceSubject: Subject = {
  title: "Evidence",
  operations: [listEvidence, downloadEvidence],
};

export const releasesSubject: Subject = {
  title: "Releases",
  operations: [
    listReleases,
    getRelease,
    takeRelease,
    reportRelease,
    requeueRelease,
    abandonRelease,
    waiveRelease,
  ],
};

const prunedPerSweep = 1000;

export const reportsSubject: Subject = {
  title: "Reports",
  operations: [uploadReport, uploadPreview, listNamedChecks, exchangeRunToken],

  async sweep(_env, db, now) {
    const old = db
      .select({ id: uploads.id })
      .from(uploads)
      .where(lt(uploads.createdAt, now - witnessLimits.uploadDays * 86_400_000))
      .limit(prunedPerSweep);
    await db.delete(uploads).where(inArray(uploads.id, old));
  },
};

export const verdictsSubject: Subject = {
  title: "Verdicts",
  operations: [giveVerdict, listVerdicts, getVerdict],
};

export const witnessSubject: Subject = {
  title: "Witness",
  operations: [getWitnessSettings, updateWitnessSettings, listArrivals, allowPullRequest],
};
