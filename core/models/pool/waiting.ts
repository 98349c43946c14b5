import type { Ticket } from "./permit.ts";
import { type Band, band, bandAfter } from "./statistics.ts";

/** One workspace's calls to one model in one band, oldest first. */
interface Line {
  tickets: Ticket[];
  lastGrant: number;
}

const lineName = ({ workspaceId, band, model }: Ticket): string =>
  `${workspaceId} ${band} ${model}`;

/** The calls that wait for a permit, and who is served next. */
export class WaitingRoom {
  readonly #tickets = new Map<string, Ticket>();
  readonly #lines = new Map<string, Line>();
  readonly #lastGrants = new Map<string, number>();
  #grants = 0;

  get size(): number {
    return this.#tickets.size;
  }

  add(ticket: Ticket): void {
    this.remove(ticket.id);
    const line = this.#lines.get(lineName(ticket)) ?? { tickets: [], lastGrant: 0 };
    const ahead = line.tickets.findLastIndex(({ since }) => since <= ticket.since);
    line.tickets.splice(ahead + 1, 0, ticket);
    this.#lines.set(lineName(ticket), line);
    this.#tickets.set(ticket.id, ticket);
  }

  remove(id: string): void {
    const ticket = this.#tickets.get(id);
    const line = ticket && this.#lines.get(lineName(ticket));
    if (!ticket || !line) return;

    this.#tickets.delete(id);
    line.tickets.splice(line.tickets.indexOf(ticket), 1);
    if (line.tickets.length === 0) this.#lines.delete(lineName(ticket));
    if (this.#tickets.size === 0) this.#lastGrants.clear();
  }

  /** Removes a ticket that has been granted, and sends its workspace to the back. */
  take(ticket: Ticket): void {
    this.#grants += 1;
    this.#lastGrants.set(ticket.workspaceId, this.#grants);
    const line = this.#lines.get(lineName(ticket));
    if (line) line.lastGrant = this.#grants;
    this.remove(ticket.id);
  }

  /** The first ticket of each line: by band, then the workspace that has gone longest unserved. */
  heads(now: number): Ticket[] {
    const heads = [...this.#lines.values()].flatMap(({ tickets: [ticket], lastGrant }) => {
      if (!ticket) return [];
      const rank = band.options.indexOf(bandAfter(ticket.band, now - ticket.since));
      const workspaceGrant = this.#lastGrants.get(ticket.workspaceId) ?? 0;
      return [{ ticket, rank, lastGrant, workspaceGrant }];
    });
    return heads
      .sort(
        (a, b) =>
          a.rank - b.rank ||
          a.workspaceGrant - b.workspaceGrant ||
          a.lastGrant - b.lastGrant ||
          a.ticket.since - b.ticket.since,
      )
      .map(({ ticket }) => ticket);
  }

  byBand(now: number): Record<Band, number> {
    const counts = { interactive: 0, batch: 0, background: 0 };
    for (const { band, since } of this.#tickets.values()) counts[bandAfter(band, now - since)] += 1;
    return counts;
  }
}
