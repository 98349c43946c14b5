import { ask } from "../support/filled.ts";
import { commandsFor } from "./client.ts";

/** Two requirements on one scope key, taken to their constats by a runner that sometimes dies. */
export async function ledgerStrand(api, random, weather) {
  await api.post("/projects", { slug: "plans" });
  const runner = await api.agent("runner");
  const command = commandsFor(api);
  const strand = { runner, ids: [], leases: [], staleReplies: [], accepted: new Set() };

  async function build() {
    const claim = await command(runner, "/projects/plans/claim", { leaseSeconds: 60 });
    if (claim.status !== 200) return;
    const { attemptId, token, epoch } = claim.body;
    const report = (lease, what, body) =>
      command(api.as(lease.token), `/attempts/${lease.attemptId}/${what}`, body);
    const step = { summary: "Built it.", proof: attemptId, nextStep: "Finish.", tokens: 10 };

    for (const lost of strand.leases.filter(({ died }) => died)) {
      strand.staleReplies.push((await report(lost, "checkpoints", step)).status);
    }
    const lease = { attemptId, token, epoch, died: weather.stormy && random.chance(0.3) };
    strand.leases.push(lease);
    if (lease.died) return;
    await report(lease, "checkpoints", step);
    await report(lease, "finish", { claims: [] });
  }

  /** Does what a person would, and gives the state that they found. */
  async function advance(id) {
    if (strand.accepted.has(id)) return "verified";
    const { state, door } = await api.get(`/requirements/${id}`);
    const reason = "I looked at it.";
    if (state === "draft") await command(api, `/requirements/${id}/approve`);
    if (state === "blocked") await command(api, `/requirements/${id}/retry`, { reason });
    if (state !== "validating" || !door) return state;

    const verdict = { decision: "accept", reason, doorDigest: door.digest };
    const { status } = await command(api, `/requirements/${id}/verdicts`, verdict);
    if (status < 300) strand.accepted.add(id);
    return state;
  }

  async function step() {
    while (strand.ids.length < 2) {
      strand.ids.push((await command(api, "/requirements", ask("plans", "search"))).body.id);
    }
    const states = [];
    for (const id of strand.ids) states.push(await advance(id).catch(weather.unlessCrashed));
    if (states.every((state) => state === "validating" || state === "verified")) return;
    await Promise.all([build(), weather.stormy && build()]);
  }

  return Object.assign(strand, {
    storm: step,
    calm: step,
    async hasEnded() {
      if (strand.accepted.size < 2) await step();
      return strand.accepted.size === 2;
    },
  });
}
