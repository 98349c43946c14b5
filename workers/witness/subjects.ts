import type { Subject } from "../console/subject.ts";
import { allowPullRequest, listArrivals, strangersNotes } from "./arrivals.tsx";
import {
  getChainHead,
  getConstat,
  getConstatReading,
  listConstats,
  listKeys,
  rotateKey,
} from "./constats/constats.ts";
import { createConstatLink, listConstatLinks, revokeConstatLink } from "./constats/links.ts";
import {
  constatFile,
  constatPage,
  sharedEvidenceFile,
  sharedFile,
  sharedPage,
} from "./constats/pages/constat.tsx";
import { sealedPage } from "./constats/pages/list.tsx";
import { getDoorDiff } from "./door/diff.ts";
import { getDoor, lookAgain, recordManualReview } from "./door/door.ts";
import { changePage } from "./door/pages/diff.tsx";
import { doorPage, evidenceFile } from "./door/pages/door.tsx";
import { queuePage } from "./door/pages/queue.tsx";
import { listDoors } from "./door/queue.ts";
import { downloadEvidence, listEvidence } from "./evidence.ts";
import { releaseBesideRequirement } from "./release-panel.tsx";
import {
  abandonRelease,
  getRelease,
  listReleases,
  reportRelease,
  requeueRelease,
  takeRelease,
  waiveRelease,
} from "./releases.ts";
import { getWitnessSettings, updateWitnessSettings } from "./settings.ts";
import { reviewCheckPanel, settingsPanel } from "./settings-panel.tsx";
import { reportsSubject } from "./uploads.ts";
import { verdictsSubject } from "./verdicts.ts";

export const witnessSubjects: Record<string, Subject> = {
  constats: {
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
    pages: [sealedPage, constatPage, constatFile, sharedPage, sharedEvidenceFile, sharedFile],
  },
  door: {
    title: "Work awaiting verdict",
    operations: [listDoors, getDoor, getDoorDiff, lookAgain, recordManualReview],
    pages: [queuePage, doorPage, changePage],
  },
  evidence: {
    title: "Evidence",
    operations: [listEvidence, downloadEvidence],
    pages: [evidenceFile],
  },
  releases: {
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
    inserts: [releaseBesideRequirement],
  },
  reports: reportsSubject,
  verdicts: verdictsSubject,
  witness: {
    title: "Witness",
    operations: [getWitnessSettings, updateWitnessSettings, listArrivals, allowPullRequest],
    inserts: [reviewCheckPanel, settingsPanel, strangersNotes],
  },
};
