import { sweepOutbox } from "../../adapters/outbox/records.ts";
import type { Subject } from "../console/subject.ts";
import { getAction, listActions, retryAction } from "./actions.ts";
import {
  createNoticeHook,
  listNoticeHooks,
  removeNoticeHook,
  testNoticeHook,
} from "./notice-hooks.ts";
import { noticesPage } from "./notices-page.tsx";
import { publishComment } from "./publish.ts";

export const outboxSubjects: Record<string, Subject> = {
  actions: {
    title: "Actions",
    operations: [listActions, getAction, retryAction, publishComment],
    sweep: sweepOutbox,
  },
  notices: {
    title: "Notices",
    operations: [createNoticeHook, listNoticeHooks, testNoticeHook, removeNoticeHook],
    pages: [noticesPage],
  },
};
