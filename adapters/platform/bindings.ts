import type { LetterMessage } from "../../core/platform/item.ts";
import type { Task } from "../../core/platform/task.ts";

/** The bindings of `wrangler.toml`, and the deployment's secrets. */
export interface Env {
  RECORDS: D1Database;
  BLOBS: R2Bucket;
  ITEMS: DurableObjectNamespace;
  SANDBOXES: DurableObjectNamespace;
  CALL_POOLS: DurableObjectNamespace;
  RUNS: Queue<Task>;
  MODEL_CALLS: Queue<Task>;
  ACTIONS: Queue<Task>;
  ITEM_EVENTS: Queue<LetterMessage>;
  /** Only under `assay serve`: answers with the state of the disk. */
  LOCAL_DISK?: Fetcher;
  /** 32 random bytes in hex. Encrypts stored credentials. */
  ASSAY_SECRET_KEY: string;
  /** The SHA-256, in hex, of the operator's token. */
  ASSAY_ADMIN_TOKEN_HASH: string;
  /** Where people reach this deployment, when that is not the address that a request names. */
  ASSAY_PUBLIC_URL?: string;
  /** Where Cloudflare should place new objects. */
  ASSAY_LOCATION_HINT?: DurableObjectLocationHint;
  ASSAY_GITHUB_CLIENT_ID?: string;
  ASSAY_GITHUB_CLIENT_SECRET?: string;
  /** The GitHub that people sign in through; github.com unless set. */
  ASSAY_GITHUB_URL?: string;
}
