import { commitsKind } from "./commits/kind.ts";
import { noticesKind } from "./notices/kind.ts";
import type { AnyItemKind } from "./shell/kind.ts";

export const itemKinds: AnyItemKind[] = [commitsKind, noticesKind];
