import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { itemIdOf } from "../../../core/platform/item.ts";

const rowsPerBatch = 2500;
const copied = (field) => `(copy.value ->> '${field}')`;
const renamed = (column, id) =>
  `replace(replace(${column}, '${id}', ${copied("id")}), 'own-area', 'area-' || ${copied("number")})`;

/** SQL that copies one row of `table` once for each entry of a JSON list, with some columns changed. */
async function copier(db, table, where, changes) {
  const { results } = await db.prepare(`select name from pragma_table_info('${table}')`).all();
  const values = results.map(({ name }) => changes[name] ?? `${table}."${name}"`);
  return `insert into ${table} select ${values} from ${table}, json_each(?) as copy where ${table}.${where}`;
}

/**
 * Copies a requirement that the API made, with its item and attempt, straight into D1: making
 * 100,000 through the API takes too long. Each copy gets its own scope where `own-area` stood.
 */
export async function copyRequirement(board, { id }, count) {
  const db = await board.server.miniflare.getD1Database("RECORDS");
  const place = { workspaceId: board.api.id, projectId: board.project.id };
  const attemptId = `'att_' || ${copied("id")}`;
  const statements = [
    await copier(db, "items", `key = '${id}'`, {
      id: copied("itemId"),
      key: copied("id"),
      outbox: "'[]'",
      due_at: "null",
      state: `json_set(${renamed("state", id)}, '$.requirement.number', ${copied("number")})`,
    }),
    await copier(db, "requirements", `id = '${id}'`, {
      id: copied("id"),
      item_id: copied("itemId"),
      number: copied("number"),
      scope_keys: renamed("scope_keys", id),
      locks: renamed("locks", id),
    }),
    await copier(db, "attempts", `requirement_id = '${id}'`, {
      id: attemptId,
      requirement_id: copied("id"),
    }),
  ];

  const last = await db
    .prepare("update requirement_numbers set last = last + ? returning last")
    .bind(count)
    .first("last");
  for (let done = 0; done < count; done += rowsPerBatch) {
    const copies = Array.from({ length: Math.min(rowsPerBatch, count - done) }, (_, index) => {
      const number = last - count + done + index + 1;
      const copyId = derivedId("req", number);
      return { id: copyId, number, itemId: itemIdOf(requirementAddress({ ...place, id: copyId })) };
    });
    await db.batch(statements.map((sql) => db.prepare(sql).bind(JSON.stringify(copies))));
  }
}
