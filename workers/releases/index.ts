import type { Subject } from "../api/operation.ts";
import {
  abandonRelease,
  getRelease,
  listReleases,
  reportRelease,
  requeueRelease,
  takeRelease,
  waiveRelease,
} from "./releases.ts";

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
