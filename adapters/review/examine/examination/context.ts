import { type DiffFile, type DiffLine, linesOf } from "../../../../core/platform/diffs/diff.ts";
import type { Lines } from "../../../../core/platform/syntax/outline.ts";
import type { Dependencies } from "../../../../core/review/examine/admission/carry.ts";
import type { OpenCheckout } from "../../../../core/review/examine/checkouts/checkout.ts";
import {
  changedPlaces,
  type Focus,
  focusOn,
  type Studied,
} from "../../../../core/review/examine/context/focus.ts";
import { budgetFor, Layout } from "../../../../core/review/examine/context/layout.ts";
import { type Lead, ranked } from "../../../../core/review/examine/context/leads.ts";
import { Page } from "../../../../core/review/examine/context/page.ts";
import type { Citation } from "../../../../core/review/examine/observation.ts";
import {
  type Block,
  checkoutBlock,
  fileBlock,
  sizeOf,
} from "../../../../core/review/examine/prompts/blocks.ts";
import type { Capture } from "../../../../core/review/examine/sources/capture.ts";
import { Room } from "../../../platform/room.ts";
import { checkoutIfAny, type Host } from "./host.ts";
import { leadsAmong, leadsInCheckout, studyChanged, studyUnchanged, withTexts } from "./study.ts";

/** Each holds a checkout's list of files, a pack and a syntax tree, so few may run at once. */
const gatherings = new Room(2);

const rowsBesideClaim = [0, 6];
const claimCharacters = 12_000;

const focusOnChange = (file: Studied): Focus => focusOn(file, changedPlaces(file.rows));

type Place = Pick<Citation, "path" | "startLine" | "endLine" | "side">;

/** The rows that a citation names, and `beside` more on each side. */
function rowsAt(rows: DiffLine[], { startLine, endLine, side }: Place, beside: number): number[] {
  const rowOf = (line: number): number =>
    rows.findIndex(({ oldLine, newLine }) => (side === "old" ? oldLine : newLine) === line);
  const first = Math.max(0, rowOf(startLine));
  const from = Math.max(0, first - beside);
  const to = Math.min(rows.length - 1, Math.max(first, rowOf(endLine)) + beside);
  return Array.from({ length: to - from + 1 }, (_, index) => from + index);
}

function linesAtHead(rows: DiffLine[], place: Place): Lines[] {
  const lines = rowsAt(rows, place, 3).flatMap((row) => rows[row]?.newLine ?? []);
  return lines.length > 0 ? [{ first: lines[0] ?? 1, last: lines.at(-1) ?? 1 }] : [];
}

/**
 * Chooses the code that a prompt shows beside the work's own lines. It makes do with the captured
 * files when there is no checkout to be had.
 */
export class Context {
  readonly #host: Pick<Host, "projectId" | "checkout">;
  readonly #capture: Capture;
  #dependencies: Dependencies | undefined;

  constructor(host: Pick<Host, "projectId" | "checkout">, capture: Capture) {
    this.#host = host;
    this.#capture = capture;
  }

  /** One prompt's blocks with their context, in `room` characters if the blocks alone fit there. */
  async around(blocks: Block[], room: number): Promise<Block[]> {
    const lengths = new Map(
      blocks.flatMap(({ source, path, lines }) =>
        source === "diff" ? [[path, lines.length]] : [],
      ),
    );
    // A file that was cut between prompts has left no room in them.
    const files = this.#changed().filter(
      (file) => lengths.has(file.path) && lengths.get(file.path) === fileBlock(file).lines.length,
    );
    const characters = Math.min(budgetFor(files), room - sizeOf(blocks));
    if (files.length === 0 || characters <= 0) return blocks;

    return this.#gathering(async (opening) => {
      const whole = await withTexts(files, opening);
      const focuses = (await studyChanged(whole)).map(focusOnChange);
      const own = await leadsAmong(focuses);
      // The next review works these out from its capture alone, and must get the same.
      if (whole === files && files.length === this.#changed().length)
        this.#dependencies ??= dependenciesBy(files, own);

      const pages = new Map(focuses.map(({ path, rows }) => [path, patchPage(rows)]));
      const layout = await laidOut(pages, focuses, own, await opening, characters);
      layout.complete(focuses);

      const widened = blocks.map((block) => {
        const page = block.source === "diff" && pages.get(block.path);
        return page ? { ...block, lines: page.lines() } : block;
      });
      return [...widened, ...layout.blocks()];
    });
  }

  /** The cited lines, the functions around them, what those lines use, and their callers. */
  async aroundClaim(citations: Place[], characters = claimCharacters): Promise<Block[]> {
    const cited = Map.groupBy(citations, ({ path }) => path);
    const changed = this.#changed().filter(({ path }) => cited.has(path));

    return this.#gathering(async (opening) => {
      const files = await withTexts(changed, opening);
      const checkout = await opening;
      const others = [...cited.keys()].filter((path) => !files.some((file) => file.path === path));
      const unchanged = checkout ? await Array.fromAsync(studyUnchanged(checkout, others)) : [];
      const studied = [...(await studyChanged(files)), ...unchanged];
      const heads = [
        ...files.map((file) => fileBlock({ ...file, hunks: [] })),
        ...unchanged.map(({ path }) => checkoutBlock({ path }, [])),
      ];
      const rowsIn = (path: string): DiffLine[] =>
        studied.find((file) => file.path === path)?.rows ??
        files.filter((file) => file.path === path).flatMap(linesOf);
      const pages = new Map(heads.map(({ path }) => [path, new Page(rowsIn(path))]));

      let left = characters - sizeOf(heads);
      for (const beside of rowsBesideClaim) {
        for (const place of citations) {
          const page = pages.get(place.path);
          const rows = page?.without(rowsAt(page.rows, place, beside)) ?? [];
          const cost = page?.costOf(rows) ?? 0;
          if (cost > left) continue;
          page?.show(rows);
          left -= cost;
        }
      }

      const focuses = studied.map((file) => {
        const places = cited.get(file.path) ?? [];
        return focusOn(
          file,
          places.flatMap((place) => linesAtHead(file.rows, place)),
        );
      });
      const layout = await laidOut(pages, focuses, await leadsAmong(focuses), checkout, left);
      const own = heads.map((head) => ({ ...head, lines: pages.get(head.path)?.lines() ?? [] }));
      return [...own, ...layout.blocks()];
    });
  }

  /** They cost nothing more if one prompt has had the context of the whole change. */
  async dependencies(): Promise<Dependencies> {
    return this.#dependencies ?? this.#inRoom(() => dependenciesAmong(this.#changed()));
  }

  #changed(): DiffFile[] {
    return this.#capture.sources.diff?.files.filter(({ skipped }) => !skipped) ?? [];
  }

  /** The checkout is on its way while `work` reads the changed files. */
  #gathering(work: (opening: Promise<OpenCheckout | null>) => Promise<Block[]>): Promise<Block[]> {
    return this.#inRoom(async () => {
      const opening = checkoutIfAny(this.#host, this.#capture.checkout);
      const [blocks] = await Promise.all([work(opening), opening]);
      return blocks;
    });
  }

  #inRoom<Result>(work: () => Promise<Result>): Promise<Result> {
    return gatherings.within(this.#host.projectId ?? "", { [crypto.randomUUID()]: 1 }, work);
  }
}

/** A row that came from the patch has a line at the base, or is new. */
function patchPage(rows: DiffLine[]): Page {
  const page = new Page(rows);
  page.show(rows.flatMap(({ kind, oldLine }, row) => (kind === "added" || oldLine ? row : [])));
  return page;
}

async function laidOut(
  pages: Map<string, Page>,
  focuses: Focus[],
  own: Lead[],
  checkout: OpenCheckout | null,
  characters: number,
): Promise<Layout> {
  const others = checkout ? await leadsInCheckout(checkout, focuses) : [];
  const layout = new Layout(pages, characters);
  layout.fill(focuses, ranked([...own, ...others]));
  return layout;
}

function dependenciesBy(files: DiffFile[], leads: Lead[]): Dependencies {
  const byFile = Map.groupBy(ranked(leads), ({ from }) => from.path);
  return files.map(({ path }) => {
    const others = byFile.get(path)?.flatMap(({ file }) => (file.path === path ? [] : file.path));
    return [path, [...new Set(others)].sort()];
  });
}

/** For each changed file, the others that define what it uses, or use what it changed. */
export async function dependenciesAmong(files: DiffFile[]): Promise<Dependencies> {
  const studied = files.length > 1 ? await studyChanged(files) : [];
  return dependenciesBy(files, await leadsAmong(studied.map(focusOnChange)));
}
