import { startRuntime } from "../../cli/operations/server/runtime.ts";
import { newAdminToken, newSecrets } from "../../cli/operations/server/secrets.ts";

/** A server of a test's own, for when it must sweep, read D1 (`server.miniflare`) or see the logs. */
export async function startServer({ variables = {}, ...options } = {}) {
  const adminToken = newAdminToken();
  const logs = [];
  const runtime = await startRuntime({
    variables: { ...newSecrets(adminToken), ...variables },
    onLog(line) {
      logs.push(line);
      if (process.env.ASSAY_TEST_LOGS || line.includes('"error"')) console.error(line);
    },
    ...options,
  });
  return { ...runtime, adminToken, logs };
}
