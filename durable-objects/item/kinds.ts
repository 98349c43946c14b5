import { commitsKind } from "./forges/commits.ts";
import { requirementsKind } from "./ledger/kind.ts";
import { runnersKind } from "./ledger/runners.ts";
import { actionsKind } from "./outbox/actions.ts";
import { noticesKind } from "./outbox/notices.ts";
import type { AnyItemKind } from "./platform/kind.ts";
import { conversationsKind } from "./review/feedback/conversations.ts";
import { backfillsKind } from "./review/intake/backfills.ts";
import { workKind } from "./review/intake/kind.ts";
import { scansKind } from "./review/scans/kind.ts";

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
