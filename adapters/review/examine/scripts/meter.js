// Makes `quickjs.wasm` from the packaged engine. A worker may not compile WebAssembly, so this runs
// beforehand: when a clone is installed, and when it is packed.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";

/** A turn of a long body, such as the interpreter's, runs only a small part of it. */
const heaviestTurn = 24;
/** A call out to JavaScript, as for the time zone. */
const hostCall = 4000;
/** Copying or filling memory costs a unit for every four bytes. */
const bytesShift = 2;
/** For the module's start function, which runs before the host can set the limit. */
const startingFuel = 1_000_000;

/** Takes what `amount` leaves on the stack from the fuel, and traps once that is spent. */
const charge = (amount) =>
  `global.get $fuel ${amount} i64.sub global.set $fuel
   global.get $fuel i64.const 0 i64.lt_s if unreachable end`;

const bulk = (name) => `
  (func $${name} (param i32 i32 i32)
    ${charge(`local.get 2 i64.extend_i32_u i64.const ${bytesShift} i64.shr_u`)}
    local.get 0 local.get 1 local.get 2 memory.${name})`;

/** Charges each function and each turn of a loop for its instructions. `text` has one on a line. */
function metered(text) {
  const lines = text.trimEnd().slice(0, -1).split("\n");
  const imports = lines.filter((line) => line.includes("(import") && line.includes("(func")).length;
  const weights = new Map();
  /** For each open block, the line after which its instructions are paid for. */
  let payers = [];

  lines.forEach((line, at) => {
    const [word, operand] = line.trim().split(" ");
    if (word === "(func" || word === "(local") {
      payers = [at];
      return;
    }
    if (word.startsWith("(")) return;

    const payer = payers.at(-1);
    weights.set(payer, Math.min((weights.get(payer) ?? 0) + 1, heaviestTurn));
    if (word === "loop") payers.push(at);
    else if (word === "block" || word === "if") payers.push(payer);
    else if (word === "end") payers.pop();
    else if (word.startsWith("memory.copy") || word.startsWith("memory.fill")) {
      lines[at] = line.replace("memory.", "call $");
    } else if (word === "call" && Number.parseInt(operand, 10) < imports) {
      lines[at] = `${charge(`i64.const ${hostCall}`)}\n${line}`;
    }
  });
  for (const [at, weight] of weights) lines[at] += `\n${charge(`i64.const ${weight}`)}`;

  return `${lines.join("\n")}
    (global $fuel (export "fuel") (mut i64) (i64.const ${startingFuel}))${bulk("copy")}${bulk("fill")})`;
}

const { resolve } = createRequire(import.meta.url);
const enginePath = new URL("quickjs.wasm", import.meta.url);

async function writeEngine() {
  const [{ default: loadWabt }, { compile }] = await Promise.all([import("wabt"), import("watr")]);
  const packaged = readFileSync(resolve("@jitl/quickjs-wasmfile-release-sync/wasm"));
  const text = (await loadWabt()).readWasm(packaged, {}).toText({});
  // wabt's own assembler never ends on blocks nested as deeply as the interpreter's.
  const engine = compile(metered(text));
  const current = existsSync(enginePath) && readFileSync(enginePath).equals(engine);
  if (!current) writeFileSync(enginePath, engine);
}

await writeEngine().catch((error) => {
  // A light install of a clone lacks these tools, and says so when a script is to run.
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
});
