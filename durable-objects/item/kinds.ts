import { actionsKind } from "./actions/kind.ts";
import { backfillsKind } from "./backfills/kind.ts";
import { commitsKind } from "./commits/kind.ts";
import { conversationsKind } from "./conversations/kind.ts";
import { noticesKind } from "./notices/kind.ts";
import { requirementsKind } from "./requirements/kind.ts";
import { runnersKind } from "./runners/kind.ts";
import { scansKind } from "./scans/kind.ts";
import type { AnyItemKind } from "./shell/kind.ts";
import { workKind } from "./work/kind.ts";

export const itemKinds: AnyItemKind[] = [
  actionsKind,
  backfillsKind,
  commitsKind,
  conversationsKind,
  noticesKind,
  requirementsKind,
  runnersKind,
  scansKind,
  workKind,
];
