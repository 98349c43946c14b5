import type { Subject } from "../console/subject.ts";
import { allowPullRequest, listArrivals, strangersNotes } from "./arrivals.tsx";
import { getChainHead, getConstat, getConstatReading, listConstats, listKeys, rotateKey } from "./constats/constats.ts";
import { createConstatLink, listConstatLinks, revokeConstatLink } from "./constats/links.ts";
import { constatFile, constatPage } from "./constats/pages/constat.tsx";
import { sealedPage } from "./constats/pages/list.tsx";
import { sharedEvidenceFile, sharedFile, sharedPage } from "./constats/pages/shared.tsx";
import { getDoorDiff } from "./door/diff.ts";
import { getDoor, lookAgain, recordManualReview } from "./door/door.ts";
import { doorPage, evidenceFile } from "./door/pages/door.tsx";
import { queuePage } from "./door/pages/queue.tsx";
import { listDoors } from "./door/queue.ts";
import { downloadEvidence, listEvidence } from "./evidence.ts";
import { abandonRelease, getRelease, listReleases, reportRelease, requeueRelease, takeRelease, waiveRelease } from "./releases/releases.ts";
import { runTokenExchanges } from "./reports/oidc.ts";
import { listNamedChecks, uploadPreview, uploadReport } from "./reports/uploads.ts";
import { getWitnessSettings, updateWitnessSettings } from "./settings.ts";
import { settingsPanel } from "./settings-panel.tsx";
import { getVerdict, giveVerdict, listVerdicts } from "./verdicts/verdicts.ts";
import { pruneUploads } from "../../adapters/witness/evidence.ts";
import { releaseBesideRequirement } from "./releases/panel.tsx";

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
    title: "The door",
    operations: [listDoors, getDoor, getDoorDiff, lookAgain, recordManualReview],
    pages: [queuePage, doorPage],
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
  reports: {
    title: "Reports",
    operations: [uploadReport, uploadPreview, listNamedChecks, ...runTokenExchanges],
    sweep: (_env, db, now) => pruneUploads(db, now),
  },
  verdicts: {
    title: "Verdicts",
    operations: [giveVerdict, listVerdicts, getVerdict],
  },
  witness: {
    title: "Witness",
    operations: [getWitnessSettings, updateWitnessSettings, listArrivals, allowPullRequest],
    inserts: [settingsPanel, strangersNotes],
  },
};
