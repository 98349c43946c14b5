import type { CheckChange, ChecksNews, CommitSubscription } from "../../../core/forges/commit.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { type ItemAddress, itemIdOf } from "../../../core/platform/item.ts";
import type { AbsorbedEvent, ItemKind, Step } from "../platform/kind.ts";

interface CommitState {
  subscribers: Record<string, { address: ItemAddress; toldOf: number; round?: number }>;
  finishedChecks: number;
}

/** Writes one of Assay's checks. It has a field of its own in the commit's state. */
type CheckKeeper = (step: Step<object>, head: string, events: AbsorbedEvent[]) => Promise<void>;

/** A commit passes news of its checks to whoever subscribed, before or after they came, and keeps Assay's own. */
export function commitKind(...keepers: CheckKeeper[]): ItemKind<CommitState> {
  return {
    names: ["commit"],
    bundlesEvents: true,
    initial: () => ({ subscribers: {}, finishedChecks: 0 }),
    commands: {},
    logged: ({ name, data }) => (name === "ci_followed" ? null : data),

    async absorb(step, events) {
      const { state, item } = step;
      for (const { name, data } of events) {
        if (name === "check_changed" && (data as CheckChange).finished) state.finishedChecks += 1;
        if (name === "subscribed" || name === "ci_followed") {
          const { subscriber: address, round } = data as CommitSubscription;
          const key = `${itemIdOf(address)}${round ? "/ci" : ""}`;
          const known = state.subscribers[key];
          if (!known || (round ?? 0) > (known.round ?? 0)) {
            state.subscribers[key] = { address, toldOf: 0, round };
          }
        }
      }

      const news: ChecksNews = { commit: item.key.slice(item.key.indexOf("/") + 1) };
      if (events.some(({ name }) => name !== "ci_followed")) {
        step.describe({ title: `Commit ${news.commit.slice(0, 7)}`, url: null });
      }
      for (const subscriber of Object.values(state.subscribers)) {
        if (subscriber.toldOf === state.finishedChecks) continue;
        subscriber.toldOf = state.finishedChecks;
        const { address, round } = subscriber;
        const id = derivedId("chk", news.commit, state.finishedChecks, ...(round ? [round] : []));
        step.tell(address, { id, name: round ? "ci_moved" : "checks", data: news });
      }
      for (const keep of keepers) await keep(step, news.commit, events);
    },
  };
}
