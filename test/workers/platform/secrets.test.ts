import { expect, onTestFinished, test } from "vitest";
import { apiClient } from "../../support/api.ts";
import { startServer } from "../../support/runtime.ts";

test("without its secrets, a deployment serves nothing and names them", async () => {
  const server = await startServer({
    variables: { ASSAY_SECRET_KEY: "", ASSAY_ADMIN_TOKEN_HASH: "short" },
  });
  onTestFinished(server.stop);

  for (const path of ["/healthz", "/sign-in", "/v1/workspaces"]) {
    const { status, body } = await apiClient(server.url, server.adminToken).send("GET", path);
    expect(status).toBe(503);
    expect(body.detail).toContain("ASSAY_SECRET_KEY and ASSAY_ADMIN_TOKEN_HASH");
  }
});
