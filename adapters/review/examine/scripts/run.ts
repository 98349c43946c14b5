import type { ScriptResult, ScriptWork } from "../../../../core/review/examine/scripts/script.ts";
import type { PracticeScript } from "../../../../core/review/practices/definition.ts";
import { giveWay } from "../../../platform/room.ts";
import { type LoadQuickJs, loadingFaultWith, runScriptWith } from "./runner.ts";

/** A worker may not compile WebAssembly, so its copy is deployed with it. */
const deployed: LoadQuickJs = async () => (await import("./quickjs.wasm")).default;

export async function runScript(script: PracticeScript, work: ScriptWork): Promise<ScriptResult> {
  await giveWay();
  return runScriptWith(deployed, script, work);
}

export function loadingFault(script: PracticeScript): Promise<string | null> {
  return loadingFaultWith(deployed, script);
}
