import { isForgeFailure } from "../../../../core/forges/failure.ts";
import type { Forge } from "../../../../core/forges/forge.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import { matchingPaths } from "../../../../core/platform/diffs/paths.ts";
import { ruleLimits } from "../../../../core/platform/limits.ts";
import { textOf } from "../../../../core/proof/reports/xml.ts";
import { abridgeRules } from "../../../../core/review/examine/rules/abridge.ts";
import {
  gatherRules,
  type RuleReader,
  readerOfTexts,
} from "../../../../core/review/examine/rules/gather.ts";
import type { Capture } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { Supplied } from "../../../../core/review/examine/sources/supplied.ts";
import type { ReviewScope } from "../../../../core/review/practices/scope.ts";
import type { Host } from "./host.ts";
import { unlessPassing } from "./setback.ts";

class Unlistable extends Error {}

export function forgeReader(forge: Forge, commit: string): RuleReader {
  return {
    async list(folders) {
      const listing = unlessPassing(await forge.list(commit, folders));
      if (isForgeFailure(listing)) throw new Unlistable(listing.detail);
      return listing;
    },
    async read(path) {
      const bytes = unlessPassing(await forge.file(commit, path, ruleLimits.fileBytes));
      if (!isForgeFailure(bytes)) return bytes && textOf(bytes);
      return { unread: bytes.failed === "too_large" ? "too_large" : "rules_unreadable" };
    },
  };
}

/** The base's files. The head's are never read, so a change cannot write or drop its own rules. */
async function baseOf(host: Host, { supplied, base }: WorkRecord): Promise<RuleReader | null> {
  if (supplied.rules) {
    const files = await host.supplied<Supplied["rules"]>(supplied.rules);
    if (!files) throw new Unlistable("The supplied rules have expired.");
    return readerOfTexts(new Map(files.map(({ path, text }) => [path, text])));
  }
  if (supplied.diff || !base) return (await host.baseFiles?.()) ?? null;

  const forge = await host.forge();
  return isForgeFailure(forge) ? null : forgeReader(forge, base);
}

/** Adds the `rules` source, which depends on the files that the diff names. */
export async function withRules(
  host: Host,
  record: WorkRecord,
  capture: Capture,
  { ignorePaths }: ReviewScope,
): Promise<Capture> {
  const { sources, missing } = capture;
  if (!sources.diff) return capture;

  try {
    const reader = await baseOf(host, record);
    if (!reader) return capture;

    const paths = sources.diff.files.filter(({ skipped }) => !skipped).map(({ path }) => path);
    const whole = await gatherRules(reader, paths, matchingPaths(ignorePaths));
    // Every prompt of a split change repeats the rules, so a small context gets fewer of them.
    const { contextTokens = Infinity } = (await host.model()) ?? {};
    const rules = abridgeRules(whole, Math.min(ruleLimits.characters, contextTokens / 4));
    return { ...capture, sources: { ...sources, rules } };
  } catch (error) {
    if (!(error instanceof Unlistable)) throw error;
    const rules = withholding("source_unavailable", error.message);
    return { ...capture, missing: { ...missing, rules } };
  }
}
