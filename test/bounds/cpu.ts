import { runInNewContext } from "node:vm";

/** This thread's CPU time for the work, which a busy machine does not add to. Infinity if it hangs. */
export function cpuMs(work, giveUpMs = 30_000) {
  const before = process.threadCpuUsage();
  try {
    runInNewContext("work()", { work }, { timeout: giveUpMs });
  } catch (error) {
    if (error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return Infinity;
    throw error;
  }
  const { user, system } = process.threadCpuUsage(before);
  return (user + system) / 1000;
}
