import type { Subject } from "../api/operation.ts";
import {
  getChainHead,
  getConstat,
  getConstatReading,
  listConstats,
  listKeys,
  rotateKey,
} from "./constats.ts";
import { createConstatLink, listConstatLinks, revokeConstatLink } from "./links.ts";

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
