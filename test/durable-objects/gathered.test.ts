import { env } from "cloudflare:workers";
import { desc, eq } from "drizzle-orm";
import { alias, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { beforeEach, expect, test } from "vitest";
import { openDatabase } from "../../adapters/platform/database.ts";
import { withGatheredReads } from "../../adapters/platform/gathered.ts";

const folders = sqliteTable("folders", { id: integer(), name: text(), parentId: integer() });
const names = (db) => db.select({ name: folders.name }).from(folders).where(eq(folders.id, 1));
const rename = (db) => db.update(folders).set({ name: "renamed" });

/** The size of each batch that was sent. */
let batches = [];
const watched = {
  RECORDS: {
    prepare: (query) => env.RECORDS.prepare(query),
    batch: (all) => batches.push(all.length) && env.RECORDS.batch(all),
  },
};

beforeEach(async () => {
  batches = [];
  await env.RECORDS.exec(`drop table if exists folders
    create table folders (id integer, name text, parent_id integer)
    insert into folders values (1, 'root', null), (3, 'a', 1), (2, 'b', 3)`);
});

test("reads that set out together share a batch, and give what each gives alone", async () => {
  const parents = alias(folders, "parents");
  const reads = (db) =>
    Promise.all([
      db
        .select()
        .from(folders)
        .leftJoin(parents, eq(parents.id, folders.parentId))
        .orderBy(desc(folders.id)),
      db.$count(folders),
      db.batch([names(db)]),
      names(db).get(),
    ]);

  expect(await withGatheredReads(watched, reads)).toEqual(await reads(openDatabase(env)));
  expect(batches).toEqual([4]);
});

test("a read is sent once, until there is a write or the work has ended", async () => {
  await withGatheredReads(watched, async (db) => {
    expect([await names(db), await names(db)]).toEqual(Array(2).fill([{ name: "root" }]));
    expect(batches).toEqual([1]);
    await rename(db);
    expect(await names(db)).toEqual([{ name: "renamed" }]);
  });

  const outliving = await withGatheredReads(watched, (db) => names(db).then(() => db));
  await openDatabase(env).update(folders).set({ name: "later" });
  expect(await names(outliving)).toEqual([{ name: "later" }]);
});
