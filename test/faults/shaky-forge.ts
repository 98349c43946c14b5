import { setTimeout as sleep } from "node:timers/promises";
import { connectForge } from "../servers/forge/connect.ts";
import { signWebhook } from "../servers/github.ts";
import { post } from "../support/webhooks.ts";
import { commandsFor } from "./client.ts";

const posts = /^POST .*(comments|reviews)$/;
const replies = /^POST .*replies$/;
const statuses = /^POST .*statuses/;

function anyFault(random) {
  const on = random.pick([/^GET/, /^GET/, /^GET/, /^POST/, posts, replies, statuses, /^PATCH/]);
  const when = random.pick(["before", "after"]);
  const how = random.pick([
    { status: 502 },
    { status: 429, headers: { "retry-after": "1" } },
    { drop: when },
    { drop: "after" },
    { hold: when, drop: when },
  ]);
  return { on, ...how, times: 1 + random.upTo(1) };
}

/** A project on a forge that refuses and stalls, and that loses, doubles and reorders its webhooks. */
export async function shakyForge(api, random, weather, injected) {
  const { forge, repo, connection } = await connectForge(api);
  const poll = () => commandsFor(api)(api, "/projects/shop/poll");
  await poll();

  const acknowledged = [];
  const readFaults = [];
  let unsent = [];

  function spoil({ on, ...how }) {
    const fault = forge.fault(on, how);
    fault.reached
      .then(({ method }) => {
        injected.push(method === "GET" ? "forgeRead" : "forgeWrite");
        return sleep(80);
      })
      .then(fault.release);
    if (on.test("GET")) readFaults.push(fault);
  }
  for (const on of [posts, replies, statuses]) if (random.chance(0.5)) spoil({ on, drop: "after" });

  repo.carry = (_repo, event, payload) => {
    const copies = weather.stormy ? random.pick([0, 1, 1, 1, 1, 2, 2]) : 1;
    if (copies !== 1) injected.push(copies === 0 ? "webhookLost" : "webhookDoubled");
    for (let copy = 0; copy < copies; copy++) {
      const delivery = signWebhook(connection.webhookSecret, event, payload);
      unsent.splice(random.upTo(unsent.length), 0, { delivery, event, payload });
    }
  };

  async function deliver() {
    const now = unsent.filter(() => !weather.stormy || random.chance(0.7));
    unsent = unsent.filter((one) => !now.includes(one));
    injected.push(...unsent.filter(({ late }) => !late).map(() => "webhookLate"));
    for (const one of unsent) one.late = true;

    const headers = { "x-faults-of": api.id };
    for (const one of now) {
      const reply = await post(connection.webhookUrl, one.delivery, headers).catch(() => null);
      if (reply?.status === 202) acknowledged.push(one);
    }
  }

  return {
    forge,
    repo,
    /** The webhooks that were answered 202, as `{event, payload}`. */
    acknowledged,
    deliver,
    /** Every status that took effect, oldest first. The forge itself shows only the newest. */
    statuses: () =>
      forge
        .seen(statuses)
        .filter(({ status }) => status === 201)
        .map(({ path, body, at }) => ({
          head: path.split("/").at(-1),
          name: body.context,
          state: body.state,
          title: body.description,
          at,
        })),
    async storm() {
      if (random.chance(0.5)) spoil(anyFault(random));
      if (random.chance(0.08)) await api.send("POST", "/projects/shop/poll").catch(() => null);
    },
    /** Polls make up for the webhooks that never came: one finds a head, and the next its checks. */
    async calm() {
      // Posts come late in a review, so faults that wait for one stay until they have struck.
      for (const fault of readFaults) fault.clear();
      await deliver();
      for (let polls = 0; polls < 2; polls++) await poll();
    },
  };
}
