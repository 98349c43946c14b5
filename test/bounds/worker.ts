import { itemKinds } from "../../durable-objects/item/kinds.ts";
import { taskHandlers } from "../../durable-objects/sandbox/tasks.ts";

// The real worker, with a fault that the variable FAULT plants in one step of a review.
export { CallPool, default, Item, Sandbox } from "../../workers/index.ts";

const faults = {
  freeze() {
    for (;;);
  },
  overflow: () => faults.overflow() + 1,
  outage() {
    throw new Error("D1_ERROR: Network connection lost.");
  },
};

for (const handler of taskHandlers.filter(({ type }) => type === "capture" || type === "call")) {
  const { run, type } = handler;
  handler.run = async (context, payload) => {
    console.log(JSON.stringify({ event: "test.run", type, payload }));
    await scheduler.wait(20);
    if (type === "capture") faults[context.env.FAULT]?.();
    return run(context, payload);
  };
}

const work = itemKinds.find(({ names }) => names.includes("document"));
const { absorb } = work;
work.absorb = async (step, events) => {
  if (step.env.FAULT === "inbox" && JSON.stringify(events).includes("Poison")) {
    console.log(JSON.stringify({ event: "test.run", type: "absorb" }));
    await scheduler.wait(20);
    faults.freeze();
  }
  return absorb(step, events);
};

const { advance } = work;
work.advance = async (step) => {
  if (step.env.FAULT === "advance") {
    console.log(JSON.stringify({ event: "test.run", type: "advance" }));
    await scheduler.wait(20);
    faults.freeze();
  }
  return advance(step);
};
