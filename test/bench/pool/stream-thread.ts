import { parentPort } from "node:worker_threads";
import { startProvider } from "./providers.ts";

// A provider whose answers stream for 48 s at 25 chunks a second. It has a thread of its own,
// so that writing them does not delay the client that times the webhooks.
const otherCalls = { firstTokenMs: 200, durationMs: 48_000 };
const provider = await startProvider({ limit: 96, chunks: 1200, otherCalls }, []);

parentPort.on("message", () => parentPort.postMessage(provider.load.inFlight));
parentPort.postMessage(provider.setting());
