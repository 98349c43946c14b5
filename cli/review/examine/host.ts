import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../../../adapters/platform/ids.ts";
import { type Examined, examine } from "../../../adapters/review/examine/examination/examine.ts";
import type { Host, Model } from "../../../adapters/review/examine/examination/host.ts";
import type { Stop } from "../../../adapters/review/examine/examination/setback.ts";
import {
  type LoadQuickJs,
  runScriptWith,
} from "../../../adapters/review/examine/scripts/runner.ts";
import { forgeFailure } from "../../../core/forges/failure.ts";
import { type WorkRecord, workRecord } from "../../../core/forges/record.ts";
import { totalsOf, type Usage, type UsageTotals } from "../../../core/models/usage.ts";
import { isRefusal, type Refusal } from "../../../core/platform/api/refusal.ts";
import { workLimits } from "../../../core/platform/limits.ts";
import type { Selected } from "../../../core/review/examine/admission/triage.ts";
import type { OpenCheckout } from "../../../core/review/examine/checkouts/checkout.ts";
import { withholding } from "../../../core/review/examine/sources/readiness.ts";
import { readSupplied, type Supplied } from "../../../core/review/examine/sources/supplied.ts";
import { type ReviewScope, resolveScope } from "../../../core/review/practices/scope.ts";
import { type TrialOutcome, viewTrial } from "../../../core/review/practices/trial.ts";
import { root } from "../../platform/launch/bundle.cjs";
import { CliError } from "../../platform/terminal.ts";
import type { LocalChange } from "./change.ts";
import type { LocalModel } from "./model.ts";
import { commitsSource, wholeFilesOf } from "./sources.ts";

/** A refusal reads as it would from a server. */
export function unlessRefused<Value>(answer: Value | Refusal, subject?: string): Value {
  if (!isRefusal(answer)) return answer;
  throw new CliError(`${subject ? `${subject}: ` : ""}${answer.detail} (${answer.code})`);
}

export function sourceFrom<Kind extends keyof Supplied>(kind: Kind, text: string): Supplied[Kind] {
  return unlessRefused(readSupplied(kind, text)).value;
}

/** A piece of work with its sources, checked and masked, in memory. */
export interface LocalWork {
  record: Pick<WorkRecord, "kind" | "title"> & Partial<WorkRecord>;
  sources: Partial<Supplied>;
  /** Where its checkout would be read from. */
  tree?: { folder: string; head: string };
}

export async function localWork(change: LocalChange): Promise<LocalWork> {
  const { folder, base, head, title, body, author } = change;
  const diff = sourceFrom("diff", change.diff ?? "");
  const [commits, files] = await Promise.all([commitsSource(change), wholeFilesOf(change, diff)]);
  return {
    record: {
      kind: "commit_range",
      title: title.slice(0, workLimits.titleCharacters),
      base,
      head,
      author: author ? { id: `supplied:${author}`, login: author, bot: false } : null,
      trusted: !change.byStranger,
    },
    sources: {
      diff,
      description: sourceFrom("description", body),
      commits: sourceFrom("commits", commits),
      files: sourceFrom("files", files),
    },
    tree: { folder, head },
  };
}

let compiled: Promise<WebAssembly.Module> | undefined;

export const installedQuickJs: LoadQuickJs = () => {
  const path = join(root, "adapters/review/examine/scripts/quickjs.wasm");
  if (!existsSync(path)) {
    throw new CliError(
      `A practice's own script needs its engine: run \`npm ci --include=dev\` in ${root}.`,
    );
  }
  compiled ??= WebAssembly.compile(readFileSync(path));
  return compiled;
};

export interface Setting {
  model: LocalModel | null;
  scope?: ReviewScope;
}

/** The command line as a host. A source's entry in `record.supplied` is its kind. */
export function hostOf(
  { record, sources, tree }: LocalWork,
  { model, scope = resolveScope() }: Setting,
): Host {
  let opened: Promise<OpenCheckout | null> | undefined;
  const open = async (): Promise<OpenCheckout | null> => {
    if (!tree) return null;
    opened ??= import("./checkout.ts").then(({ openTree }) =>
      openTree(tree.folder, tree.head, scope.ignorePaths),
    );
    return opened;
  };

  return {
    projectId: null,
    scope: async () => scope,
    async supplied<Value>(kind: string) {
      const source =
        kind === "checkout" ? (await open()) && tree?.head : sources[kind as keyof Supplied];
      return (source ?? undefined) as Value | undefined;
    },
    forge: async () => forgeFailure("unsupported", "The work belongs to no project."),
    requirement: async () => null,
    async baseFiles() {
      if (!tree || !record.base) return null;
      return (await import("./rules.ts")).commitReader(tree.folder, record.base);
    },
    checkout: async () => (await open()) ?? withholding("checkout_too_large"),
    runScript: (script, work) => runScriptWith(installedQuickJs, script, work),
    model: async () => model,
  };
}

/** Local work as an examination takes it. `used` gains what each model call uses. */
export async function hosted(
  work: LocalWork,
  setting: Setting,
  used: Usage[],
): Promise<{ host: Host; model: Model; record: WorkRecord }> {
  const kinds = [...Object.keys(work.sources), "checkout"];
  const supplied = Object.fromEntries(kinds.map((kind) => [kind, kind]));
  const record = workRecord.parse({ ...work.record, supplied, updatedAt: Date.now() });

  const model: Model = setting.model
    ? (await import("./calls.ts")).lendModel(setting.model, newId("try"), used)
    : { call: async () => withholding("no_model") };
  return { host: hostOf(work, setting), model, record };
}

/** Examines work in this process. A stop, which a server would wait out, is returned. */
export async function examineHere(
  work: LocalWork,
  practices: Selected[],
  setting: Setting,
): Promise<(Examined & { usage: UsageTotals }) | Stop> {
  const used: Usage[] = [];
  const { host, model, record } = await hosted(work, setting, used);
  const examined = await examine(host, model, { record, practices });
  return "cause" in examined ? examined : { ...examined, usage: totalsOf(used) };
}

/** What `POST W/practice-trials` would answer. */
export async function tryHere(
  work: LocalWork,
  practices: Selected[],
  setting: Setting,
): Promise<TrialOutcome> {
  const examined = await examineHere(work, practices, setting);
  if ("cause" in examined) throw new CliError(`${examined.detail} (${examined.reason})`);
  return viewTrial(examined);
}
