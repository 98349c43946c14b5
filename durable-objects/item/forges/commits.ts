import type { CheckChange, ChecksNews, CommitSubscription } from "../../../core/forges/commit.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { type ItemAddress, itemIdOf } from "../../../core/platform/item.ts";
import type { AbsorbedEvent, ItemKind, Step } from "../platform/kind.ts";

interface CommitState<Gate> {
  subscribers: Record<string, { address: ItemAddress; toldOf: number }>;
  finishedChecks: number;
  gate?: Gate;
}

/** A commit passes news of its checks to whoever subscribed, before or after they came, and keeps its gate. */
export function commitKind<Gate>(
  keepGate: (step: Step<{ gate?: Gate }>, head: string, events: AbsorbedEvent[]) => Promise<void>,
): ItemKind<CommitState<Gate>> {
  return {
    names: ["commit"],
    initial: () => ({ subscribers: {}, finishedChecks: 0 }),
    commands: {},

    async absorb(step, events) {
      const { state, item } = step;
      for (const { name, data } of events) {
        if (name === "check_changed" && (data as CheckChange).finished) state.finishedChecks += 1;
        if (name === "subscribed") {
          const address = (data as CommitSubscription).subscriber;
          state.subscribers[itemIdOf(address)] ??= { address, toldOf: 0 };
        }
      }

      const news: ChecksNews = { commit: item.key.slice(item.key.indexOf("/") + 1) };
      step.describe({ title: `Commit ${news.commit.slice(0, 7)}`, url: null });
      for (const subscriber of Object.values(state.subscribers)) {
        if (subscriber.toldOf === state.finishedChecks) continue;
        subscriber.toldOf = state.finishedChecks;
        const id = derivedId("chk", news.commit, state.finishedChecks);
        step.tell(subscriber.address, { id, name: "checks", data: news });
      }
      await keepGate(step, news.commit, events);
    },
  };
}
