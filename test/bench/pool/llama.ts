import pLimit from "p-limit";
import { seeThrough } from "../../../adapters/models/exchange.ts";
import { LivePool } from "../../../adapters/models/permits.ts";
import { send } from "../../../adapters/models/send.ts";
import { modelFromEnvironment } from "../../../cli/review/examine/model.ts";
import { Pool } from "../../../core/models/pool/pool.ts";
import { startLlama } from "../../model/llama.ts";
import { rounded, timed } from "../load.ts";

const calls = Number(process.env.ASSAY_BENCH_CALLS ?? 32);
const fixedSettings = [1, 2, 4, 8];

/** Every answer runs to its cap, so each client asks for the same work. */
const prompts = Array.from({ length: calls }, (_, index) => ({
  system: "",
  messages: [{ role: "user", text: `${index}. Tell a long story about the sea.` }],
  maxOutputTokens: 8 + 4 * (index % 3),
}));

function check({ status, detail }) {
  if (!["answered", "truncated"].includes(status)) throw new Error(`${status}: ${detail}`);
}

function sendFixed(model, atOnce, load = prompts) {
  const listener = { onText() {}, onFirstToken() {} };
  return pLimit(atOnce).map(load, async (prompt) => {
    // A call can fail to connect now and then. The pool tries again, so these clients do too.
    const sent = await send(model, prompt, listener);
    check(sent.status === "outage" ? await send(model, prompt, listener) : sent);
  });
}

/** Through a new pool, as `assay review` calls a model. Gives the limit at the end. */
async function sendPooled(model) {
  const pool = new LivePool(new Pool());
  const caller = {
    workspaceId: "bench",
    apiKey: async () => model.apiKey,
    pool: () => ({ open: () => pool }),
    reserve: async () => true,
    async settle() {},
  };
  const payer = { callId: "bench", subjectId: "bench", projectId: null, purpose: "review" };
  async function call(prompt) {
    check(await seeThrough(caller, async () => model, { ...prompt, ...payer, band: "batch" }));
  }
  await Promise.all(prompts.map(call)).finally(() => pool.rest());
  return (await pool.status()).limit;
}

async function measure(slots) {
  const server = await startLlama({ slots, contextTokens: 2048 });
  try {
    const model = modelFromEnvironment({
      ASSAY_MODEL_BASE_URL: server.baseUrl,
      ASSAY_MODEL_NAME: server.model,
      ASSAY_MODEL_API_KEY: server.apiKey,
    });
    await sendFixed(model, slots, prompts.slice(-slots));

    const fixed = [];
    for (const atOnce of fixedSettings) {
      fixed.push({ atOnce, ms: (await timed(() => sendFixed(model, atOnce))).ms });
    }
    const [best] = fixed.toSorted((a, b) => a.ms - b.ms);
    const pooled = await timed(() => sendPooled(model));
    return {
      slots,
      speed: rounded(best.ms / pooled.ms),
      poolSeconds: rounded(pooled.ms / 1000, 1),
      limitAtEnd: pooled.result,
      fixedSeconds: fixed.map(({ atOnce, ms }) => `${atOnce}: ${rounded(ms / 1000, 1)}`).join(", "),
    };
  } finally {
    await server.stop();
  }
}

/** The pool against the best fixed number of calls at once, on a real llama.cpp. */
export async function measureLlama() {
  const rows = [];
  for (const slots of [1, 2, 4]) {
    console.error(`llama.cpp with --parallel ${slots}`);
    rows.push(await measure(slots));
  }
  return rows;
}
