import { newAdminToken, newSecrets } from "../../operations/server/secrets.ts";
import { ApiClient } from "../../platform/client/client.ts";
import { CliError } from "../../platform/terminal.ts";

/** Runs `work` against a server of its own, which keeps nothing and ends with it. */
export async function withScratchServer<Value>(
  model: Record<string, unknown> | null,
  work: (api: ApiClient) => Promise<Value>,
): Promise<Value> {
  const { startRuntime } = await import("../../operations/server/runtime.ts");
  const token = newAdminToken();
  const runtime = await startRuntime({ variables: newSecrets(token) });
  try {
    const api = new ApiClient({ server: runtime.url, token, workspace: "local" });
    await api.post("/v1/workspaces", { slug: "local", name: "Local" });
    if (model) {
      await api.post("/models", model).catch((error: Error) => {
        throw new CliError(`ASSAY_MODEL_*: ${error.message}`);
      });
    }
    return await work(api);
  } finally {
    await runtime.stop();
  }
}
