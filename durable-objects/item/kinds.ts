import type { AnyItemKind } from "./shell/kind.ts";

export const itemKinds: AnyItemKind[] = [];
