import { DurableObject } from "cloudflare:workers";
import type { Env } from "../../adapters/platform/bindings.ts";

export class CallPool extends DurableObject<Env> {}
