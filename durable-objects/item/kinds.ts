import { commitsKind } from "./commits/kind.ts";
import { noticesKind } from "./notices/kind.ts";
import { requirementsKind } from "./requirements/kind.ts";
import { runnersKind } from "./runners/kind.ts";
import type { AnyItemKind } from "./shell/kind.ts";

export const itemKinds: AnyItemKind[] = [commitsKind, noticesKind, requirementsKind, runnersKind];
