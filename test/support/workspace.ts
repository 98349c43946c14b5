import { inject } from "vitest";
import { createWorkspace } from "./api.ts";

/** A new workspace on the suite's shared server. */
export function newWorkspace(settings) {
  return createWorkspace(inject("server"), settings);
}
