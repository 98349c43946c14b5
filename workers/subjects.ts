import type { Subject } from "./api/operation.ts";
import { workspacesSubject } from "./workspaces/index.ts";

export const subjects: Subject[] = [workspacesSubject];
