import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { openQueue } from "./queue.ts";

const usage = `standin next QUEUE             wait for a prompt, and take it
standin answer QUEUE ID        answer from standard input, then as next; --last takes no more
standin status QUEUE           how many prompts wait, and how many are answered
standin run QUEUE COMMAND...   run a command whose model is the queue`;

const longestWaitMs = 230_000;
const fileCharacters = 80_000;

const [verb, name, ...rest] = process.argv.slice(2);
const root = process.env.STANDIN_QUEUES ?? join(tmpdir(), "standin");
/** Away from the queues, so that an answerer is led to no other prompt or answer. */
const deskOf = (id) => join(tmpdir(), `prompt-${id}`);

function* partsOf(prompt) {
  for (let left = prompt; left; ) {
    const fits = left.length <= fileCharacters;
    const end = (!fits && left.lastIndexOf("\n", fileCharacters - 1) + 1) || fileCharacters;
    yield left.slice(0, end);
    left = left.slice(end);
  }
}

async function next(queue) {
  for (const until = Date.now() + longestWaitMs; Date.now() < until; await sleep(250)) {
    const taken = queue.take();
    if (taken) {
      mkdirSync(deskOf(taken.id), { recursive: true });
      console.log(`ID ${taken.id}`);
      for (const [index, part] of [...partsOf(taken.prompt)].entries()) {
        const path = join(deskOf(taken.id), `${index + 1}.txt`);
        writeFileSync(path, part);
        console.log(path);
      }
      return;
    }
    if (queue.isClosed()) return console.log("DONE");
  }
  console.log(`WAIT: nothing yet. Run \`standin next ${name}\` again.`);
}

const verbs = {
  next,

  async answer(queue) {
    const [id, last] = rest;
    queue.answer(id, await text(process.stdin));
    rmSync(deskOf(id), { recursive: true, force: true });
    if (last === "--last") console.log("DONE");
    else await next(queue);
  },

  status(queue) {
    const state = queue.isClosed() ? "closed" : "open";
    console.log(`${state}: ${queue.waiting().length} waiting, ${queue.answered()} answered`);
  },

  async run(queue) {
    const relay = await (await import("./relay.ts")).startRelay(queue);
    const env = { ASSAY_MODEL_NAME: "stand-in", ...process.env, ASSAY_MODEL_BASE_URL: relay.url };
    try {
      const child = spawn(rest[0], rest.slice(1), { stdio: "inherit", env });
      for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
      process.exitCode = (await once(child, "exit"))[0] ?? 2;
    } finally {
      relay.stop();
    }
  },
};

try {
  if (!Object.hasOwn(verbs, verb) || !name) throw new Error(usage);
  await verbs[verb](openQueue(root, name));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
