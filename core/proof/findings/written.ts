import { inertBlock, inertCode, inertText } from "../../outbox/inert.ts";

/** A test that a model wrote, and that was seen to tell the faulty code from the sound. */
export interface WrittenTest {
  /** A new file, from the repository's root. */
  path: string;
  text: string;
  /** Runs it, from the repository's root. */
  command: string;
  /** What it says of the faulty code. */
  failure: string;
}

/** The test's own lines are not indented, so that they can be copied as they are. */
export function writtenTestLines(lead: string, test: WrittenTest): string[] {
  return [
    `  ${lead}`,
    `  It fails with: ${test.failure}`,
    `  To run it: ${test.command}`,
    `--- ${test.path}`,
    test.text.trimEnd(),
    "---",
  ];
}

export function writtenTestMarkdown(lead: string, test: WrittenTest): string {
  return [
    `<details><summary>${inertText(lead)}</summary>`,
    `Save it as ${inertCode(test.path)}, and run ${inertCode(test.command, 1000)}.`,
    inertBlock(test.text.trimEnd(), Infinity),
    `It fails with ${inertCode(test.failure)}.`,
    "</details>",
  ].join("\n\n");
}
