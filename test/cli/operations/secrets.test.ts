import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { planSecrets } from "../../../cli/operations/deploy/secrets.ts";
import { sha256 } from "../../../core/platform/digest.ts";

const both = ["ASSAY_SECRET_KEY", "ASSAY_ADMIN_TOKEN_HASH"];

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith("ASSAY_")) vi.stubEnv(name, "");
});
afterEach(() => vi.unstubAllEnvs());

test("a first deploy uploads a key and the hash of the token that it shows", () => {
  const { upload, made } = planSecrets([], {});
  const shown = Object.fromEntries(made);
  expect(upload).toEqual({
    ASSAY_SECRET_KEY: shown["Secret key"],
    ASSAY_ADMIN_TOKEN_HASH: sha256(shown["Admin token"]),
  });
});

test("a repeated deploy replaces no secret, whatever the environment holds", () => {
  vi.stubEnv("ASSAY_SECRET_KEY", "a".repeat(64));
  vi.stubEnv("ASSAY_ADMIN_TOKEN", "the-token-of-a-local-server");
  expect(planSecrets(both, {})).toEqual({ upload: {}, made: [], makesKey: false });
});

test("a new admin token leaves the key alone", () => {
  const { upload } = planSecrets(both, { newAdminToken: true });
  expect(Object.keys(upload)).toEqual(["ASSAY_ADMIN_TOKEN_HASH"]);
});

test("secrets from the environment are never printed, and weak ones are refused", () => {
  vi.stubEnv("ASSAY_SECRET_KEY", "a".repeat(64));
  vi.stubEnv("ASSAY_ADMIN_TOKEN", "a-token-from-the-ci-secrets");
  expect(planSecrets([], {}).made).toEqual([]);

  vi.stubEnv("ASSAY_ADMIN_TOKEN", "short");
  expect(() => planSecrets([], {})).toThrow("at least 20 characters");
});
