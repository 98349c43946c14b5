import { fullScans } from "../../support/plans.ts";

/** A read of up to this many rows is small, whatever it is on the small site. */
const fewRows = 2500;

/** Rare work that reads everything, since an index for it would add a row to every write. */
const walks = {
  "an export walks each table once": /\bas _place\b/,
  "an erasure looks through the requirements": /'retried', 'withdrawn', 'budget_raised'|"owner" = /,
  "a workspace's deletion checks that nothing refers to it": /^delete from "workspaces"/,
};

const isWalk = ([sql]) => Object.values(walks).some((pattern) => pattern.test(sql));
const inBrief = (sql) => sql.replace(/select "\w+.*? from/gs, "select … from").slice(0, 400);

/** A way to ask D1 how many rows one of a site's queries reads, with the values that it last had. */
async function statementsOf({ server }) {
  const statements = new Map((await server.control("report")).statements);
  const database = await server.database();
  async function rowsRead(sql) {
    if (!statements.has(sql)) return 0;
    return (
      await database
        .prepare(sql)
        .bind(...statements.get(sql))
        .all()
    ).meta.rows_read;
  }
  return { all: [...statements], rowsRead };
}

/** Among all the statements that the sites ran: those that scan a table, and reads that grow with it. */
export async function judgeStatements(sites) {
  const [small, large] = await Promise.all(sites.map(statementsOf));
  const judged = large.all.filter((statement) => !isWalk(statement));

  const growing = [];
  for (const [sql] of judged.filter(([sql]) => /^\s*select/i.test(sql))) {
    const largeRows = await large.rowsRead(sql);
    const smallRows = largeRows > fewRows ? await small.rowsRead(sql) : Infinity;
    if (largeRows > 2 * smallRows) growing.push({ smallRows, largeRows, sql: inBrief(sql) });
  }
  return {
    statements: { judged: judged.length, notJudged: Object.keys(walks) },
    scans: fullScans(judged),
    growing,
  };
}
