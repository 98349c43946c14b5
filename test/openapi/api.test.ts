import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { apiClient, createWorkspace } from "../support/api.ts";
import { fillWorkspace } from "../support/filled.ts";
import { routesOf } from "../support/routes.ts";
import { startServer } from "../support/runtime.ts";
import { createFence } from "./fence.ts";
import { planFor } from "./plan.ts";

const depth = Number(process.env.ASSAY_OPENAPI_DEPTH ?? 1);
const bounds = {
  seed: Number(process.env.ASSAY_TEST_SEED ?? 20_270_101),
  /** For each operation: values at and past its bounds, and random valid ones. */
  edges: 20 * depth,
  examples: 4 * depth,
};

const scratch = mkdtempSync(join(tmpdir(), "assay-test-"));
const beside = (name) => join(import.meta.dirname, name);
afterAll(() => rmSync(scratch, { recursive: true }));

async function installClient() {
  if (process.env.ASSAY_OPENAPI_PYTHON) return process.env.ASSAY_OPENAPI_PYTHON;

  const python = join(scratch, "venv/bin/python");
  await execa("python3", ["-m", "venv", join(scratch, "venv")]);
  await execa(python, [
    "-m",
    "pip",
    "-q",
    "install",
    "--no-compile",
    "-r",
    beside("requirements.txt"),
  ]);
  return python;
}

let document = null;
let operations = new Map();
let replies = [];

beforeAll(async () => {
  const python = await installClient();
  const fence = createFence();
  vi.stubGlobal("fetch", fence.around(fetch));
  const server = await startServer({ outbound: fence.outbound });
  try {
    const filled = await fillWorkspace(await createWorkspace(server));
    fence.admitOnly([server.url, filled.forge.apiUrl, filled.model.url]);

    document = await apiClient(server.url).get("/openapi.json");
    const declared = Object.values(document.paths).flatMap(Object.values);
    operations = new Map(declared.map((one) => [one.operationId, one]));
    const plan = await planFor(filled, await routesOf(server));
    const { stdout } = await execa(python, [beside("client.py")], {
      input: JSON.stringify({ ...plan, ...bounds, document, url: server.url }),
      env: { PYTHONHASHSEED: "0" },
      cwd: scratch,
      lines: true,
    }).finally(filled.stop);
    replies = stdout.map((line) => JSON.parse(line));
  } finally {
    await server.stop();
    vi.unstubAllGlobals();
  }
});

/** One request for each operation that has the fault. */
function offenders(faultOf) {
  const found = replies.flatMap((reply) => {
    const fault = faultOf(reply);
    return fault ? [[reply.operation, `${fault}\n  as ${reply.turn}: ${reply.sent}`]] : [];
  });
  return Object.fromEntries(found);
}

const operationsOf = (some) => new Set(some.map(({ operation }) => operation)).size;

test("every operation is called, and most get as far as doing their work", () => {
  const done = operationsOf(replies.filter(({ status }) => status < 300));
  console.log(`${replies.length} requests to ${operations.size} operations; ${done} answered 2xx.`);

  expect(operationsOf(replies)).toBe(operations.size);
  expect(done / operations.size).toBeGreaterThan(0.75);
});

test("no request fails in the server, though a forge or a model may fail it", () => {
  const upstream = ({ status, text }) =>
    status === 502 && /"code":"(forge_|draft_unreadable)/.test(text);
  expect(offenders((reply) => reply.status >= 500 && !upstream(reply) && reply.text)).toEqual({});
});

test("statuses, media types and replies are as documented, and invalid input is refused", () => {
  expect(offenders(({ faults }) => faults.join("\n"))).toEqual({});
});

test("every error is a problem document with a code and its own status", () => {
  const faultOf = ({ status, type, text }) => {
    if (status < 400) return null;
    const problem = type === "application/problem+json" && JSON.parse(text);
    return !(/^[a-z_]+$/.test(problem.code ?? "") && problem.status === status) && text;
  };
  expect(offenders(faultOf)).toEqual({});
});

test("valid input is called malformed only for a field that the document gives a rule for", () => {
  const faultOf = ({ valid, status, text, operation }) => {
    if (!valid || status !== 400) return null;

    const rules = operations.get(operation).description;
    const stated = (name) => `${rules} ${document.info.description}`.includes(`\`${name}\``);
    const { code, detail, errors } = JSON.parse(text);
    const named = code === "invalid_request" ? detail.split(":")[0] : "body";
    const emptyOnceTrimmed = (name) =>
      errors?.some(({ field, of, limit }) => field === name && of === "string" && limit === 1);
    const unstated = (errors ?? [{ field: named }]).filter(({ field }) =>
      field === "body" ? !rules : !emptyOnceTrimmed(field) && !field.split(".").some(stated),
    );
    return unstated.length > 0 && detail;
  };
  expect(offenders(faultOf)).toEqual({});
});
