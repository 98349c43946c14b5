import * as z from "zod";
import { apiLimits } from "../limits/api.ts";

export const slug = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]{0,62}$/, "use up to 63 lower-case letters, digits, '.', '_' or '-'");

export const displayName = z.string().trim().min(1).max(apiLimits.nameCharacters);

export const httpUrl = z.url({ protocol: /^https?$/ }).max(apiLimits.urlCharacters);

/** A moment in a reply. Records hold milliseconds; `iso` converts. */
export const timestamp = z.iso.datetime();

export function iso(milliseconds: number): string;
export function iso(milliseconds: number | null): string | null;
export function iso(milliseconds: number | null): string | null {
  return milliseconds === null ? null : new Date(milliseconds).toISOString();
}
