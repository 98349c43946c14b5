import type { Subject } from "../api/operation.ts";
import { attachContext, getContext, removeContext } from "./context.ts";
import { createHandoff, listHandoffs } from "./handoffs.ts";
import { getManifest, getPacket } from "./packets.ts";

export const packetsSubject: Subject = {
  title: "Packets",
  operations: [
    attachContext,
    getContext,
    removeContext,
    getPacket,
    getManifest,
    createHandoff,
    listHandoffs,
  ],
};
