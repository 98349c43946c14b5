import type { Subject } from "../console/subject.ts";
import { getAction, listActions, retryAction, sweepOutbox } from "./actions/actions.ts";
import { publishComment } from "./actions/publish.ts";
import {
  createNoticeHook,
  listNoticeHooks,
  removeNoticeHook,
  testNoticeHook,
} from "./notices/hooks.ts";
import { noticesPage } from "./notices/pages.tsx";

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
