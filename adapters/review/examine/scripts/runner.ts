import {
  factsOf,
  readAnswer,
  type ScriptResult,
  type ScriptWork,
} from "../../../../core/review/examine/scripts/script.ts";
import { bundledScripts } from "../../../../core/review/practices/catalogue/catalogue.ts";
import type { PracticeScript } from "../../../../core/review/practices/definition.ts";

/** QuickJS, compiled. Each host comes by it in its own way, and only for a script that needs it. */
export type LoadQuickJs = () => Promise<WebAssembly.Module>;

/** Runs a practice's script. It rejects only when the checkout does, which is no fault of the script. */
export async function runScriptWith(
  quickJs: LoadQuickJs,
  script: PracticeScript,
  given: ScriptWork,
): Promise<ScriptResult> {
  const work = { ...given, record: given.record && factsOf(given.record) };
  if ("source" in script) {
    const { runIsolated } = await import("./isolate.ts");
    const ran = await runIsolated(await quickJs(), script.source, work);
    return "failed" in ran ? ran : readAnswer(ran.answer);
  }

  const bundled = bundledScripts.get(script.bundled);
  if (!bundled) return { failed: `Assay has no bundled script named "${script.bundled}".` };
  try {
    return readAnswer(await bundled(work));
  } catch (error) {
    if (work.checkout) throw error;
    return { failed: `The script threw ${String(error)}` };
  }
}

/** Why a script could never run, such as a syntax error. Null if it loads. */
export async function loadingFaultWith(
  quickJs: LoadQuickJs,
  script: PracticeScript,
): Promise<string | null> {
  if (!("source" in script)) return null;
  const { runIsolated } = await import("./isolate.ts");
  const ran = await runIsolated(await quickJs(), script.source, null);
  return "failed" in ran ? ran.failed : null;
}
