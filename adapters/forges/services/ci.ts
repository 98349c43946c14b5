import type { CiSystem } from "../ci.ts";
import { giteaCi } from "./gitea/ci.ts";
import { githubCi } from "./github/ci.ts";
import { gitlabCi } from "./gitlab/ci.ts";

/**
 * Each forge's CI. One whose jobs could pass for another's comes before that one. The table is
 * apart from the forges' own, so that the worker holds no workflow.
 */
export const ciSystems: CiSystem[] = [giteaCi, githubCi, gitlabCi];
