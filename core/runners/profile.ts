import * as z from "zod";
import { label, listOf } from "../requirements/words.ts";

export const costClass = z.enum(["free", "paid", "unknown"]);
export type CostClass = z.infer<typeof costClass>;

/** What a runner says of itself. Nothing verifies it. */
export const declaration = z.strictObject({
  kinds: listOf(label.toLowerCase()).default([]).describe("Empty for every kind."),
  contextBytes: z.int().min(1).nullable().default(null).describe("The largest packet it takes."),
  costClass: costClass.default("unknown"),
});

export interface Profile extends z.infer<typeof declaration> {
  expiresAt: number | null;
}

/** A runner that declares nothing takes any kind and size, at a cost that nobody knows. */
export const undeclaredProfile: Profile = {
  kinds: [],
  contextBytes: null,
  costClass: "unknown",
  expiresAt: null,
};
