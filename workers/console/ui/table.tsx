import type { Child } from "hono/jsx";
import { useDrawing } from "./drawing.ts";

/** A heading and its cell. A column of `figures` or `actions` sits to the right. */
export type Column<Row> = [
  heading: string,
  cell: (row: Row) => Child,
  kind?: "figures" | "actions",
];

interface TableProps<Row> {
  rows: Row[];
  columns: Column<Row>[];
  empty?: Child;
  /** The cursor of the next page, if the rows are one page of a list. */
  next?: string | null;
}

/** This page's address, with some parameters changed and the cursor dropped. */
export function useAddress(): (changes: Record<string, string | undefined>) => string {
  const { query, http } = useDrawing().context;
  return (changes) => {
    const kept = Object.entries({ ...query, cursor: undefined, ...changes });
    const search = String(new URLSearchParams(kept.filter(([, value]) => value) as string[][]));
    return new URL(http.req.url).pathname + (search && `?${search}`);
  };
}

export function Pager({ next }: { next: string | null | undefined }) {
  const address = useAddress();
  const { cursor } = useDrawing().context.query;
  if (next === undefined || !(next || cursor)) return null;
  return (
    <p class="row pager">
      {cursor && <a href={address({})}>First page</a>}
      {next && <a href={address({ cursor: next })}>Next page</a>}
    </p>
  );
}

export function Table<Row>({ rows, columns, empty, next }: TableProps<Row>) {
  const table = (
    <table>
      <thead>
        <tr>
          {columns.map(([heading, , kind]) => (
            <th scope="col" class={kind}>
              <span>{heading}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {columns.map(([heading, cell, kind]) => (
              <td class={kind} data-label={heading}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
  return (
    <>
      {rows.length > 0 ? table : empty}
      <Pager next={next} />
    </>
  );
}

/** Links that narrow a list by one parameter. The first choice, with no value, is the whole list. */
export function Filter({ by, choices }: { by: string; choices: [string, string?][] }) {
  const address = useAddress();
  const chosen = useDrawing().context.query[by];
  return (
    <nav class="filter" aria-label={`Filter by ${by}`}>
      {choices.map(([label, value]) => (
        <a href={address({ [by]: value })} aria-current={value === chosen ? "true" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}
