import {
  factsOf,
  readAnswer,
  type ScriptResult,
  type ScriptWork,
} from "../../../../core/review/examine/scripts/script.ts";
import { bundledScripts } from "../../../../core/review/practices/catalogue/catalogue.ts";
import type { PracticeScript } from "../../../../core/review/practices/definition.ts";
import { giveWay } from "../../../platform/room.ts";

/** Runs a practice's script. It rejects only when the checkout does, which is no fault of the script. */
export async function runScript(script: PracticeScript, given: ScriptWork): Promise<ScriptResult> {
  await giveWay();
  const work = { ...given, record: given.record && factsOf(given.record) };
  if ("source" in script) {
    const { runIsolated } = await import("./isolate.ts");
    const ran = await runIsolated(script.source, work);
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
export async function loadingFault(script: PracticeScript): Promise<string | null> {
  if (!("source" in script)) return null;
  const { runIsolated } = await import("./isolate.ts");
  const ran = await runIsolated(script.source, null);
  return "failed" in ran ? ran.failed : null;
}
