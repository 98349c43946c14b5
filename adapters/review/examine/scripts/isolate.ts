import variant from "@jitl/quickjs-wasmfile-release-sync";
import {
  type EmscriptenModuleLoaderOptions,
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from "quickjs-emscripten-core";
import { practiceLimits } from "../../../../core/platform/limits.ts";
import {
  answerLookup,
  type Lookup,
  type ScriptWork,
} from "../../../../core/review/examine/scripts/script.ts";
import { Room } from "../../../platform/room.ts";

const pageBytes = 65_536;
/** The least that this build of QuickJS starts with. */
const initialPages = 256;
/** QuickJS asks its interrupt handler once in this many steps. */
const stepsPerTick = 10_000;
/** Any deeper, and the host's stack overflows before QuickJS notices. */
const stackBytes = 128 * 1024;
/** WebAssembly instructions, as `meter.js` counts them: under a second of CPU. */
const fuelPerRun = 4_000_000_000n;
const failureCharacters = 300;

/**
 * Evaluated before the script, so that it holds the real built-ins. Only JSON text crosses the
 * boundary, and the script is given no function of the host's: its lookups wait in `asked`.
 */
const driver = `(() => {
  const { parse, stringify } = JSON;
  const waiting = [];
  let asked = [];
  let ended = null;
  const ask = (method) => (argument) =>
    new Promise((resolve, reject) => {
      waiting.push({ resolve, reject });
      asked.push({ method, argument });
    });
  const fail = (error) => {
    const line = /practice\\.js:(\\d+)/.exec(error?.stack ?? "");
    ended = { threw: String(error) + (line ? " (line " + line[1] + ")" : "") };
  };
  return {
    start(loading, input) {
      const work = parse(input);
      if (work?.checkout) work.checkout = { search: ask("search"), readFile: ask("readFile"), listFiles: ask("listFiles") };
      Promise.resolve(loading)
        .then((script) => {
          if (typeof script.default === "function") return work && script.default(work);
          throw new TypeError("the script has no default export that is a function");
        })
        .then((answer) => { ended = { answer: stringify(answer) ?? "null" }; })
        .catch(fail);
    },
    answer(text) {
      const { value, error } = parse(text);
      const { resolve, reject } = waiting.shift();
      if (error) reject(new TypeError(error));
      else resolve(value);
    },
    poll() {
      const state = stringify({ ended, asked });
      asked = [];
      return state;
    },
  };
})()`;

interface DriverState {
  ended: { answer: string } | { threw: string } | null;
  asked: Lookup[];
}

export type Ran = { answer: unknown } | { failed: string };

/** What is left of the limit on work. The engine counts it down, and traps below zero. */
type Fuel = { value: bigint };

/** The script's fault, as opposed to the checkout's. */
class ScriptFault extends Error {}

/**
 * One script in an engine of its own, which is dropped whole afterwards. So no handle is freed,
 * and nothing that a script breaks can reach the next.
 */
class Engine {
  readonly #context: QuickJSContext;
  readonly #driver: QuickJSHandle;
  readonly #fuel: Fuel;
  readonly #deadline = Date.now() + practiceLimits.scriptMs;
  #steps = 0;
  #spent: string | null = null;

  constructor(context: QuickJSContext, fuel: Fuel) {
    this.#context = context;
    this.#fuel = fuel;
    this.#driver = context.evalCode(driver).unwrap();
    context.runtime.setMaxStackSize(stackBytes);
    context.runtime.setInterruptHandler(() => this.#tick());
  }

  start(source: string, input: string): void {
    this.#guard(() => {
      const loading = this.#context.evalCode(source, "practice.js", { type: "module" }).unwrap();
      this.#call("start", loading, this.#context.newString(input));
    });
  }

  answer(reply: string): void {
    this.#guard(() => this.#call("answer", this.#context.newString(reply)));
  }

  poll(): DriverState {
    return this.#guard(() => {
      this.#context.runtime.executePendingJobs().unwrap();
      const state: DriverState = JSON.parse(this.#context.getString(this.#call("poll")));
      return { ended: state.ended, asked: [...state.asked] };
    });
  }

  /** QuickJS does not ask inside a built-in, and a deployed clock stands still. Fuel covers both. */
  #tick(): boolean {
    this.#steps += stepsPerTick;
    if (this.#steps > practiceLimits.scriptSteps) this.#spent = "steps";
    else if (Date.now() > this.#deadline) this.#spent = "time";
    return this.#spent !== null;
  }

  #call(method: string, ...values: QuickJSHandle[]): QuickJSHandle {
    return this.#context.callMethod(this.#driver, method, values).unwrap();
  }

  #guard<Value>(step: () => Value): Value {
    try {
      const value = step();
      if (!this.#spent) return value;
    } catch (error) {
      if (this.#fuel.value < 0) this.#spent ??= "work";
      if (!this.#spent) throw new ScriptFault(describeThrow(thrownBy(error)));
    }
    throw new ScriptFault(`The script ran past its limit on ${this.#spent}.`);
  }
}

/** The library wraps what the script threw. Anything else is the engine's own failure. */
function thrownBy(error: unknown): string {
  const { name, message, lineNumber } = Object((error as Error).cause ?? error);
  if (!name) return String((error as Error).cause);
  return `${name}: ${message}${lineNumber ? ` (line ${lineNumber})` : ""}`;
}

/** With no memory left, QuickJS cannot even make an error, and throws null. */
function describeThrow(thrown: string): string {
  if (/out of memory|out of bounds|^null$|^\w*Error: null$/.test(thrown)) {
    return "The script ran past its limit on memory.";
  }
  return `The script threw ${thrown.slice(0, failureCharacters)}`;
}

/**
 * An engine takes 16 to 32 MB, so an isolate runs one of each sort at a time. A script that reads
 * the checkout holds its engine while it waits, and must not hold up those that never wait.
 */
const engineRooms = { plain: new Room(1), withCheckout: new Room(1) };

/** A dropped memory counts until it is collected, so the next engine takes it over, wiped. */
const spareMemories: WeakRef<WebAssembly.Memory>[] = [];

function takeMemory(): WebAssembly.Memory {
  const spare = spareMemories.pop()?.deref();
  if (spare) new Uint8Array(spare.buffer).fill(0);
  // QuickJS's own memory limit does not count all that it allocates; this maximum does.
  const maximum = practiceLimits.scriptMemoryBytes / pageBytes;
  return spare ?? new WebAssembly.Memory({ initial: initialPages, maximum });
}

async function newEngine(
  wasmModule: WebAssembly.Module,
  wasmMemory: WebAssembly.Memory,
): Promise<Engine> {
  let fuel: Fuel = { value: 0n };
  const emscriptenModule: EmscriptenModuleLoaderOptions = {
    instantiateWasm(imports, onSuccess) {
      const instance = new WebAssembly.Instance(wasmModule, imports);
      fuel = instance.exports.fuel as Fuel;
      fuel.value = fuelPerRun;
      onSuccess(instance);
      return instance.exports;
    },
  };
  const quickJs = await newQuickJSWASMModuleFromVariant(
    newVariant(variant, { emscriptenModule, wasmMemory }),
  );
  return new Engine(quickJs.newContext(), fuel);
}

function readEnding(ended: NonNullable<DriverState["ended"]>): Ran {
  if ("threw" in ended) return { failed: describeThrow(String(ended.threw)) };
  if (ended.answer.length > practiceLimits.scriptResultCharacters) {
    return { failed: "The script's answer is past its limit on size." };
  }
  return { answer: JSON.parse(ended.answer) };
}

async function drive(engine: Engine, checkout: ScriptWork["checkout"]): Promise<Ran> {
  for (let lookups = 0; ; ) {
    const { ended, asked } = engine.poll();
    if (ended) return readEnding(ended);
    if (!checkout || asked.length === 0) {
      return { failed: "The script waits for something that will never happen." };
    }

    lookups += asked.length;
    if (lookups > practiceLimits.scriptLookups) {
      return { failed: "The script ran past its limit on searches and reads." };
    }
    for (const lookup of asked) engine.answer(JSON.stringify(await answerLookup(checkout, lookup)));
  }
}

/**
 * Runs a workspace's own script in QuickJS, where there is no network, timer, module or secret.
 * With no work, it only loads the script.
 */
export function runIsolated(
  quickJs: WebAssembly.Module,
  source: string,
  work: ScriptWork | null,
): Promise<Ran> {
  const room = work?.checkout ? engineRooms.withCheckout : engineRooms.plain;
  return room.within("", { [crypto.randomUUID()]: 1 }, () => runInEngine(quickJs, source, work));
}

async function runInEngine(
  quickJs: WebAssembly.Module,
  source: string,
  work: ScriptWork | null,
): Promise<Ran> {
  const input = JSON.stringify(work && { ...work, checkout: work.checkout && true });
  if (input.length > practiceLimits.scriptInputCharacters) {
    return { failed: "The sources are past the limit on a script's input." };
  }

  const memory = takeMemory();
  const engine = await newEngine(quickJs, memory);
  try {
    engine.start(source, input);
    return await drive(engine, work?.checkout ?? null);
  } catch (error) {
    if (error instanceof ScriptFault) return { failed: error.message };
    throw error;
  } finally {
    spareMemories.push(new WeakRef(memory));
  }
}
