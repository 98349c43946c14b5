import { requirementWitness } from "../witness/requirement.ts";
import { requirementItem } from "./item.ts";

export const requirementsKind = requirementItem(requirementWitness);
