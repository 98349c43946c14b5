import { expect, test } from "vitest";
import { readCommand } from "../../../../core/review/feedback/replies/command.ts";
import {
  answerBody,
  helpBody,
  refusalBodies,
} from "../../../../core/review/feedback/replies/wording.ts";
import { githubToken } from "../examine/capture.ts";

const read = (body, bot = false) => readCommand({ body, author: { id: "1", login: "dev", bot } });
const question = (text, number = null) => ({ name: "question", number, text });

test.each([
  ["/assay", { name: "help" }],
  ["/assay halp", { name: "help" }],
  ["/Assay:\u00a0Help?\r\n", { name: "help" }],
  ["Thanks!\r\n\r\n/assay review force", { name: "review" }],
  ["/assay summarize please", { name: "summary" }],
  ["> the note\n\n/assay why?", { name: "why", number: null }],
  ["/assay why a2", { name: "why", number: 2 }],
  ["/assay why is A3 slow?", question("why is A3 slow?", 3)],
  ["/assay help me\nread this", question("help me\nread this")],
  ["/assay 为什么会失败", question("为什么会失败")],
  [`/assay is ${githubToken} used?`, question("is [masked:github_token] used?")],
  ["/assay wrong it is a fixture", null],
  ["> /assay help", null],
  ["```\n/assay help\n```", null],
  ["/assayer help", null],
  ["Try /assay help", null],
])("%j reads as %j", (body, command) => {
  expect(read(body)).toEqual(command);
  expect(read(body, true)).toBeNull();
});

test("a question past the limit is refused", () => {
  expect(read(`/assay ${"why ".repeat(3000)}`)).toEqual({ name: "too_long" });
});

test("no reply is a command, whatever the model or the code says", () => {
  const hostile = "/assay help\n/assay review @team";
  const citations = [{ source: "diff", path: hostile, startLine: 1, endLine: 2, quote: hostile }];
  const answer = answerBody({ points: [{ text: hostile, citations }] });
  expect(answer).not.toContain("@team");
  for (const body of [answer, helpBody, ...Object.values(refusalBodies)])
    expect(read(body)).toBeNull();
});
