import { requirementItem } from "./item.ts";

export const requirementsKind = requirementItem({ initial: () => null, commands: {} });
