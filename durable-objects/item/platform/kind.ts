import type { Env } from "../../../adapters/platform/bindings.ts";
import type { Database, Reading, Statement } from "../../../adapters/platform/database.ts";
import type { Actor } from "../../../core/platform/access.ts";
import type { Refusal } from "../../../core/platform/api/refusal.ts";
import type {
  CommandInput,
  CommandReply,
  IncomingEvent,
  ItemAddress,
  ReceivedEvent,
} from "../../../core/platform/item.ts";
import type { TaskOrder, TaskType } from "../../../core/platform/task.ts";

/** Values in the object's own storage. They cost no D1 write, and losing them must be harmless. */
export interface LocalValues {
  get<Value>(name: string): Value | undefined;
  put(name: string, value: unknown): void;
  delete(name: string): void;
}

/**
 * One step of an item, under its lock. Changes to `state`, and all that is written, logged and
 * told, commit in one D1 batch when the step returns. A step that throws or refuses leaves nothing.
 * Reads through `db` do not see the step's own writes.
 */
export interface Step<State> {
  readonly env: Env;
  readonly db: Database;
  readonly item: ItemAddress & { id: string };
  readonly now: number;
  readonly local: LocalValues;
  state: State;

  /**
   * Reads like `db`, but a reading of settings alone costs a call only the first time. If they have
   * changed since, nothing of the step takes effect, and it runs again.
   */
  settings<Value>(reading: Reading<Value>): Promise<Value>;
  write(...statements: Statement[]): void;
  /** Appends to the item's immutable event log, and returns the event's id. */
  log(name: string, data?: unknown, actor?: Actor): string;
  /** Sets how the item is listed. */
  describe(label: { title: string; url: string | null }): void;
  /** Delivers a small event (under 100 KB) to another item: at least once, in any order. */
  tell(to: ItemAddress, event: IncomingEvent): void;
  /** Queues slow work after the commit. It may be lost, so keep a deadline that sends it again. */
  dispatch<Payload>(type: TaskType<Payload>, order: TaskOrder<Payload>): void;
  /** Sends text to the item's open WebSockets after the commit. */
  broadcast(text: string): void;
  /** Answers a command with this refusal if its batch breaks the named constraint or trigger. */
  refuseOn(rule: string, refusal: Refusal): void;
}

/** A delivered event that the item has not seen before, with the id of its row in the log. */
export interface AbsorbedEvent<Data = unknown> extends ReceivedEvent<Data> {
  eventId: string;
}

/** A refusal that keeps what its step changed, such as the expiry that caused it. */
export function afterCommit(refusal: Refusal): Refusal & { commits: true } {
  return { ...refusal, commits: true };
}

export type CommandHandlers<Given, Commands> = {
  [Name in keyof Commands]: (
    step: Given,
    input: CommandInput<Commands[Name]>,
  ) => CommandReply<Commands[Name]> | Promise<CommandReply<Commands[Name]>>;
};

export interface ItemKind<State, Commands = object, Given = Step<State>> {
  /** The values of `ItemAddress.kind` that this serves. */
  names: readonly string[];
  initial(address: ItemAddress): State;
  /** A smaller form of the state for D1, and the way back from it or from the plain one. */
  stored?(state: State): unknown;
  opened?(stored: unknown): State;
  /** Each runs once the inbox is absorbed and whatever was due has happened. */
  commands: CommandHandlers<Given, Commands>;
  /** Takes new events, in order of arrival. The shell has already logged them. */
  absorb?(step: Given, events: AbsorbedEvent[]): void | Promise<void>;
  /** What the immutable log keeps of a delivered event, when that is less than all its data. */
  logged?(event: ReceivedEvent): unknown;
  /**
   * Whether an event only says to look again. It is not logged, so it may be absorbed twice. If all
   * that such events change is the state, the object keeps it until its next batch.
   */
  isPrompt?(event: ReceivedEvent): boolean;
  /** For a kind whose events no query needs as rows. */
  bundlesEvents?: true;
  /** The next moment at which `advance` has something to do. */
  dueAt?(state: State, local: LocalValues): number | null;
  /** Runs, at the end of any step, when `dueAt` has come. It must move `dueAt` on. */
  advance?(step: Given): void | Promise<void>;
}

/** A kind as the shell holds it, knowing neither its state nor its commands. */
// biome-ignore lint/suspicious/noExplicitAny: state is both read and written, so only `any` covers every kind.
export type AnyItemKind = ItemKind<any>;
