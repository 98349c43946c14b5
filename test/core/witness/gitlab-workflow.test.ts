import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";

const jobs = parse(readFileSync("docs/workflows/gitlab-reporter.yml", "utf8"));

test("no job of the GitLab workflow can start a pipeline of its own", () => {
  for (const job of Object.values(jobs)) expect(job.rules ?? job.only).toBeUndefined();
  expect(jobs.workflow).toBeUndefined();
});

test.each(["assay-checks", "assay-upload"])("%s says why its token is empty", async (name) => {
  const options = { env: { ASSAY_TOKEN: "" }, reject: false };
  const { stderr } = await execa("sh", ["-c", jobs[name].script[0]], options);
  expect(stderr).toContain("untick Protect variable");
});
