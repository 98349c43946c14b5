import type { Subject } from "../api/operation.ts";
import { createNoticeHook, listNoticeHooks, removeNoticeHook, testNoticeHook } from "./hooks.ts";

export const noticesSubject: Subject = {
  title: "Notices",
  operations: [createNoticeHook, listNoticeHooks, testNoticeHook, removeNoticeHook],
};
