// Runs in a test file's process. Hooks tell which test is running, since events come late, and
// events tell how each ended.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, type TestContext } from "node:test";
import type { TestEvent } from "node:test/reporters";
import type { Job, Setup } from "./messages.ts";
import { type Named, namer, Recorder } from "./recorder.ts";

const [write, { stringify }, exit] = [writeFileSync, JSON, process.exit.bind(process)];
const driver = 3;

function watch({ setup, job }: { setup: Setup; job: Job }): Recorder {
  const recorder = new Recorder(setup);
  const name = namer();
  const running = new Map<unknown, Named>();
  recorder.begin(job, "clean");
  recorder.install(globalThis);

  beforeEach((context) => {
    const { fullName } = context as TestContext;
    if (!fullName) return;
    if (running.size === 0) write(driver, "testing");
    const named = name(job.files[0] ?? "", fullName.split(" > "));
    running.set(context.signal, named);
    recorder.start(named);
  });
  afterEach((context) => {
    const named = running.get(context.signal);
    if (named) recorder.stop(named);
  });
  process.on("exit", () => write(join(setup.scratch, "outcome"), stringify(recorder.end())));
  return recorder;
}

// A process that a test forks is given this module too, and must leave the job alone.
const given = process.env.ASSAY_JOB && JSON.parse(process.env.ASSAY_JOB);
delete process.env.ASSAY_JOB;
const recorder = given ? watch(given) : undefined;

export async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const file: string = given?.job.files[0];
  const name = namer();
  const titles: string[] = [];
  const ended: { named: Named; titles: string[] }[] = [];

  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, titles.length, data.name);
    if (type === "test:diagnostic" && data.message.startsWith("Error:"))
      console.error(data.message);
    if (!recorder || (type !== "test:pass" && type !== "test:fail")) continue;

    const path = [...titles.slice(0, data.nesting), data.name];
    const thrown = type === "test:fail" ? data.details.error : undefined;
    const error = thrown?.cause ?? thrown;
    if (data.details.type !== "suite") {
      const named = name(file, path, data.line);
      ended.push({ named, titles: path });
      const skipped = data.skip || data.todo;
      recorder.finish(named, skipped ? "skipped" : thrown ? "failed" : "passed", error);
    } else if (thrown && Reflect.get(thrown, "failureType") !== "subtestsFailed") {
      const inside = ended.filter((test) => path.every((title, at) => test.titles[at] === title));
      if (inside.length === 0) recorder.didNotLoad(file, error);
      recorder.blame(
        inside.map((test) => test.named),
        error,
      );
    }
    if (recorder.settled) exit(1);
  }
  yield "";
}
