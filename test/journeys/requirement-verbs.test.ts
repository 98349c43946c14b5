import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assay, scratchFolder } from "../support/cli.ts";
import { newBoard } from "../workers/ledger/board.ts";

test("a folder of Markdown goes from drafts to a finished attempt on the command line", async () => {
  const { api } = await newBoard();
  const cwd = scratchFolder();
  const criteria = "\r\n## ACCEPTANCE CRITERIA\r\n* It works\r\n";
  writeFileSync(
    join(cwd, "export.md"),
    `\uFEFF# Export\r\n${criteria}## Depends on\r\n* table\r\n`,
  );
  writeFileSync(join(cwd, "table.md"), `# Table\u001b[2J\r\n${criteria}`);
  writeFileSync(join(cwd, "README.md"), "These are our asks.");
  const run = async (args, env) => {
    const { stdout, stderr, exitCode } = await assay(args, { api, cwd, env });
    expect(exitCode, stderr).toBe(0);
    return stdout;
  };

  const added = await run(["requirement", "add", ".", "--scope", "repo/web"]);
  expect(added).toMatch(/REQ-1 +draft +Table \[2J .*\nREQ-2 +draft +Export/);
  expect(await run(["req", "approve", "REQ-1", "REQ-2"])).toMatch(
    /\$5, 3600 s.*\.github\/workflows/s,
  );
  expect(await run(["req", "show", "REQ-2"])).toContain("It needs REQ-1, which is approved.");

  const { attemptId, token } = JSON.parse(await run(["claim", "--json"]));
  const asAgent = { ASSAY_ATTEMPT: attemptId, ASSAY_TOKEN: token };
  await run(["checkpoint", "Looked at it", "--tokens", "40"], asAgent);
  await run(["finish", "--claim", "infeasible: there is no database"], asAgent);

  const [first] = (await run(["ledger", "export"])).split("\n").map((line) => JSON.parse(line));
  expect(first.attempts).toMatchObject([
    { claims: [{ kind: "infeasible", text: "there is no database" }] },
  ]);
  expect(await run(["ledger", "status"])).toContain("Tokens: 40, as declared");
});

test("`edit --criteria` replaces the criteria, and leaves the other words", async () => {
  const { api, approved } = await newBoard();
  await approved({ objective: "Round the total." });
  const criteria = ["Halves go up. (check: rounds half up)", "The receipt agrees."];
  await assay(["req", "edit", "REQ-1", "--criteria", ...criteria], { api });
  expect(await api.get("/requirements/REQ-1")).toMatchObject({
    state: "draft",
    objective: "Round the total.",
    criteria: [
      { text: "Halves go up.", check: "rounds half up" },
      { text: "The receipt agrees.", check: null },
    ],
  });
});
