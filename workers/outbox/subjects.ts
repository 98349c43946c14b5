import type { Subject } from "../platform/operation.ts";
import { getAction, listActions, retryAction, sweepOutbox } from "./actions/actions.ts";
import { publishComment } from "./actions/publish.ts";
import {
  createNoticeHook,
  listNoticeHooks,
  removeNoticeHook,
  testNoticeHook,
} from "./notices/hooks.ts";

export const actionsSubject: Subject = {
  title: "Actions",
  operations: [listActions, getAction, retryAction, publishComment],
  sweep: sweepOutbox,
};

export const noticesSubject: Subject = {
  title: "Notices",
  operations: [createNoticeHook, listNoticeHooks, testNoticeHook, removeNoticeHook],
};
