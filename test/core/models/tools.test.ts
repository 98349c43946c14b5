import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Speech, toolCallsIn } from "../../../core/models/tools.ts";

const request = '{ "tools": [{"tool":"read_file","path":"a","startLine":"7"},] }';

test("a request for tools is read untidy, but not beside an answer", () => {
  expect(toolCallsIn(request)).toEqual([{ tool: "read_file", path: "a", startLine: 7 }]);
  expect(toolCallsIn('{"answers":[],"tools":[{"tool":"list_files"}]}')).toHaveLength(1);
  expect(toolCallsIn('{"answers":[{}],"tools":[{"tool":"list_files"}]}')).toEqual([]);
});

test.each([
  [request, "", request],
  [
    `I will look.\n\`\`\`json\n${request}\n\`\`\``,
    "I will look.\n",
    expect.stringContaining(request),
  ],
  ["<think>Hm {.</think>\n\nUse `f({})` here.", "Use `f({})` here.", ""],
  ["<b> ends in `", "<b> ends in ", "`"],
])("however %j is streamed, a person sees %j", async (reply, seen, held) => {
  await fc.assert(
    fc.property(fc.array(fc.nat(reply.length)), (cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      const speech = new Speech();
      const shown = edges.map((from, index) => speech.hear(reply.slice(from, edges[index + 1])));
      expect([shown.join(""), speech.rest()]).toEqual([seen, held]);
    }),
  );
});
