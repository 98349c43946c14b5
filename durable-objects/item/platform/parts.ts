import type { Refusal } from "../../../core/platform/api/refusal.ts";
import type { ReceivedEvent } from "../../../core/platform/item.ts";
import { earliest, isDue } from "./deadlines.ts";
import type { AbsorbedEvent, CommandHandlers, ItemKind, LocalValues, Step } from "./kind.ts";

/**
 * Another area's share of an item. It runs in its host's steps, and commits with them. The step
 * that it is given has the part's own `state`, beside what the host shows of itself.
 */
export interface Part<State, Given, Commands = object> {
  initial(): State;
  commands: CommandHandlers<Given, Commands>;
  /** Every new event that the host passes on, after it has taken it in. */
  onEvent?(step: Given, event: AbsorbedEvent): void | Promise<void>;
  isPrompt?(event: ReceivedEvent): boolean;
  /** `host` is the whole of the host's state, for a part that follows it. */
  dueAt?(state: State, local: LocalValues, host: unknown): number | null;
  advance?(step: Given): void | Promise<void>;
}

/** A host's step, with each of its parts and the step to give that part. */
export interface HostStep<State, Shown, Each> extends Step<State> {
  readonly parts: [part: Each, step: Step<unknown> & Shown][];
}

interface Host<State, Shown, Each, Commands>
  extends ItemKind<State, Commands, HostStep<State, Shown, Each>> {
  /** The object in the host's state that holds each part's state, under the part's name. */
  holder(state: State): object;
  /** What a part's step has besides its state. Getters stay live. */
  shown(step: HostStep<State, Shown, Each>): Shown;
  /** Why the parts can take no command yet. */
  absent?(step: Step<State>): Refusal | null;
}

/** The same step, with more fields or other ones. */
export function stepWith<More>(step: Step<unknown>, more: More): Step<unknown> & More {
  const fields = Object.getOwnPropertyDescriptors(more);
  return Object.defineProperties({ ...step }, fields) as Step<unknown> & More;
}

type Handler<Given> = (step: Given, input: never) => unknown;

/** Commands whose step has to be opened first. */
export function handlersThrough<Outer, Given>(
  commands: object,
  open: (step: Outer, run: (step: Given) => unknown) => unknown,
): Record<string, Handler<Outer>> {
  return Object.fromEntries(
    Object.entries<Handler<Given>>({ ...commands }).map(([name, handle]) => [
      name,
      (outer: Outer, input: never) => open(outer, (step) => handle(step, input)),
    ]),
  );
}

export async function tellParts<Shown>(
  { parts }: HostStep<unknown, Shown, Part<unknown, Step<unknown> & Shown>>,
  event: AbsorbedEvent,
): Promise<void> {
  for (const [part, step] of parts) await part.onEvent?.(step, event);
}

/** One kind, with the commands and deadlines of a host and of its parts. The host advances first. */
export function withParts<
  State,
  Shown,
  Each extends Part<unknown, Step<unknown> & Shown>,
  Commands,
>(host: Host<State, Shown, Each, Commands>, parts: Record<string, Each>): ItemKind<State> {
  type Opened = HostStep<State, Shown, Each>;
  type Given = Step<unknown> & Shown;
  const named = Object.entries(parts);
  const statesIn = (state: State) => host.holder(state) as Record<string, unknown>;

  function stepFor(step: Opened, name: string, part: Each): Given {
    const own = stepWith(step, {
      get state() {
        statesIn(step.state)[name] ??= part.initial();
        return statesIn(step.state)[name];
      },
      set state(next) {
        statesIn(step.state)[name] = next;
      },
    });
    return Object.defineProperties(
      own,
      Object.getOwnPropertyDescriptors(host.shown(step)),
    ) as Given;
  }

  function open(step: Step<State>): Opened {
    const opened: Opened = Object.assign(step, { parts: [] });
    for (const [name, part] of named) opened.parts.push([part, stepFor(opened, name, part)]);
    return opened;
  }

  function partDueAt(state: State, local: LocalValues, name: string, part: Each) {
    return part.dueAt?.(statesIn(state)[name] ?? part.initial(), local, state);
  }

  const partCommands = named.map(([name, part]) =>
    handlersThrough<Step<State>, Given>(
      part.commands,
      (step, run) => host.absent?.(step) ?? run(stepFor(open(step), name, part)),
    ),
  );
  const hostCommands = handlersThrough<Step<State>, Opened>(host.commands, (step, run) =>
    run(open(step)),
  );

  return {
    names: host.names,
    initial: host.initial,
    stored: host.stored,
    opened: host.opened,
    logged: host.logged,
    bundlesEvents: host.bundlesEvents,
    isPrompt: (event) => named.some(([, part]) => part.isPrompt?.(event)),
    commands: Object.assign({}, ...partCommands, hostCommands),
    absorb: (step, events) => host.absorb?.(open(step), events),

    dueAt(state, local) {
      const ofParts = named.map(([name, part]) => partDueAt(state, local, name, part));
      return earliest(host.dueAt?.(state, local), ...ofParts);
    },

    async advance(given) {
      const step = open(given);
      await host.advance?.(step);
      for (const [name, part] of named) {
        const due = isDue(partDueAt(step.state, step.local, name, part), step.now);
        if (due) await part.advance?.(stepFor(step, name, part));
      }
    },
  };
}
