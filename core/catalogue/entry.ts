import type { DefinitionInput } from "../practices/definition.ts";

export interface Written extends Omit<DefinitionInput, "group"> {
  /** Whether a new workspace has it on. */
  startsOn: boolean;
}

/** The practices of one group, by slug. */
export type Group = Record<string, Written>;
