import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { send } from "../../adapters/models/send.ts";
import { modelFromEnvironment } from "../../cli/review/examine/model.ts";
import { openQueue } from "../relay/queue.ts";
import { startRelay } from "../relay/relay.ts";
import { scratchFolder } from "../support/cli.ts";

async function started() {
  const root = scratchFolder();
  const queue = openQueue(root, "q");
  const relay = await startRelay(queue, { keepAliveMs: 5 });
  onTestFinished(relay.stop);
  const model = modelFromEnvironment({ ASSAY_MODEL_BASE_URL: relay.url, ASSAY_MODEL_NAME: "m" });
  const ask = (text, listener) =>
    send(
      model,
      { system: "Be brief.", messages: [{ role: "user", text }], maxOutputTokens: 100 },
      { onFirstToken() {}, onText() {}, ...listener },
    );
  const standin = (args, input = "") =>
    execa(process.execPath, ["test/relay/standin.ts", ...args], {
      env: { STANDIN_QUEUES: root, TMPDIR: root },
      input,
      reject: false,
    });
  return { queue, relay, ask, standin };
}

test("a long prompt is handed out whole in parts, and its answer is replayed", async () => {
  const { relay, ask, standin } = await started();
  const question = "a line of the question\n".repeat(5000);
  const asked = ask(question);

  const [heading, ...paths] = (await standin(["next", "q"])).stdout.split("\n");
  const parts = paths.map((path) => readFileSync(path, "utf8"));
  expect(parts).toHaveLength(2);
  expect(parts.join("")).toContain(question);

  const id = heading.slice("ID ".length);
  expect((await standin(["answer", "q", id], " \n")).stderr).toContain("The answer is empty");
  const answering = standin(["answer", "q", id], "Yes.");
  expect(await asked).toMatchObject({ status: "answered", text: "Yes." });
  expect(await ask(question)).toMatchObject({ status: "answered", text: "Yes." });
  relay.stop();
  expect((await answering).stdout).toBe("DONE");
});

test("a prompt goes to one answerer until it is overdue, and to none once its caller has left", async () => {
  const { queue, ask } = await started();
  const [leaving, begun] = [new AbortController(), Promise.withResolvers()];
  const asked = ask("Why?", { signal: leaving.signal, onFirstToken: begun.resolve });
  await begun.promise;

  const { id } = queue.take();
  expect(queue.take()).toBeNull();
  expect(queue.take(Date.now() + 3_600_000).id).toBe(id);
  leaving.abort();
  await asked;
  await expect.poll(queue.waiting).toEqual([]);
});

test("a reply that is not streamed is kept alive, and is still JSON", async () => {
  const { queue, relay } = await started();
  const body = JSON.stringify({ messages: [{ role: "user", content: "Why?" }] });
  const response = await fetch(`${relay.url}/chat/completions`, { method: "POST", body });

  let received = "";
  for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
    if (!received) queue.answer(queue.take().id, "Because.");
    received += piece;
  }
  expect(received[0]).toBe("\n");
  expect(JSON.parse(received).choices[0].message.content).toBe("Because.");
});
