import { fullScans } from "../../support/plans.ts";

/** A read of up to this many rows is small, whatever it is on the small site. */
const fewRows = 2500;

const inBrief = (sql) => sql.replace(/select "\w+.*? from/gs, "select … from").slice(0, 400);

/** How many rows D1 says that each of the site's queries reads, with the values that it last had. */
async function rowsRead({ server }) {
  const { statements } = await server.control("report");
  const database = await server.database();
  const counts = new Map();
  for (const [sql, values] of statements.filter(([sql]) => /^\s*select/i.test(sql))) {
    const { meta } = await database
      .prepare(sql)
      .bind(...values)
      .all();
    counts.set(sql, meta.rows_read);
  }
  return { statements, counts };
}

/** Among all the statements that the sites ran: those that scan a table, and reads that grow with it. */
export async function judgeStatements(sites) {
  const [small, large] = await Promise.all(sites.map(rowsRead));
  const growing = [...large.counts]
    .map(([sql, rows]) => ({ small: small.counts.get(sql), large: rows, sql: inBrief(sql) }))
    .filter(({ small = 0, large }) => large > Math.max(fewRows, 2 * small))
    .sort((a, b) => b.large - a.large);
  return { statements: large.statements.length, scans: fullScans(large.statements), growing };
}
