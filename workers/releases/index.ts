import type { Subject } from "../api/operation.ts";
import {
  getRelease,
  listReleases,
  reportRelease,
  requeueRelease,
  takeRelease,
  waiveRelease,
} from "./releases.ts";

export const releasesSubject: Subject = {
  title: "Releases",
  operations: [listReleases, getRelease, takeRelease, reportRelease, requeueRelease, waiveRelease],
};
