import { practicePage } from "../../adapters/records/standing/page.ts";
import { practicePageView } from "../../core/standing/view.ts";
import { authors } from "../../core/workspaces/access.ts";
import { operation } from "../api/operation.ts";

/** It takes no member's id, so there is no way to ask for anyone else's. */
export const getPracticePage = operation({
  name: "getPracticePage",
  method: "GET",
  path: "/me/practices",
  summary: "Read your own standing in each practice",
  access: authors,
  reply: practicePageView,
  run: ({ db, workspace, caller }) => practicePage(db, workspace.id, caller.id),
});
