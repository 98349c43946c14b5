import { eq } from "drizzle-orm";
import type { Receipt } from "../../core/platform/api/refusal.ts";
import type { Env } from "./bindings.ts";
import type { Database, Statement } from "./database.ts";
import { decrypt, encrypt } from "./encryption.ts";
import { receipts } from "./tables.ts";

export async function storeReceipt(
  env: Env,
  db: Database,
  receipt: Receipt | undefined,
  reply: unknown,
): Promise<Statement[]> {
  if (!receipt) return [];

  const encryptedReply = await encrypt(env, JSON.stringify(reply ?? null));
  return [db.insert(receipts).values({ ...receipt, encryptedReply, createdAt: Date.now() })];
}

export async function findReceipt(
  env: Env,
  db: Database,
  id: string,
): Promise<{ requestDigest: string; reply: unknown } | undefined> {
  const row = await db.select().from(receipts).where(eq(receipts.id, id)).get();
  if (!row) return undefined;

  const reply: unknown = JSON.parse(await decrypt(env, row.encryptedReply));
  return { requestDigest: row.requestDigest, reply };
}
