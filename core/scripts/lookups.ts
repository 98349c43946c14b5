import * as z from "zod";
import { type Checkout, searchQuery } from "../checkouts/checkout.ts";

/** A call that an isolated script made on `work.checkout`, as it wrote it. */
export type Lookup = unknown;

const path = z.string().min(1).max(1000);

const lookup = z.discriminatedUnion("method", [
  z.object({ method: z.literal("search"), argument: searchQuery }),
  z.object({ method: z.literal("readFile"), argument: path }),
  z.object({ method: z.literal("listFiles"), argument: searchQuery.shape.glob }),
]);

export async function answerLookup(
  checkout: Checkout,
  asked: Lookup,
): Promise<{ value: unknown } | { error: string }> {
  const parsed = lookup.safeParse(asked);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    return { error: `checkout ${issue?.path.join(".")}: ${issue?.message}` };
  }

  const call = parsed.data;
  if (call.method === "search") return { value: await checkout.search(call.argument) };
  if (call.method === "readFile") return { value: await checkout.readFile(call.argument) };
  return { value: await checkout.listFiles(call.argument) };
}
