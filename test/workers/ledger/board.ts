import { expect } from "vitest";
import { until } from "../../support/until.ts";
import { newWorkspace } from "../../support/workspace.ts";

/** A project with no forge in a new workspace, and short ways to move its requirements along. */
export async function newBoard(projectFields = {}, workspace = undefined) {
  const api = workspace ?? (await newWorkspace());
  const project = await api.post("/projects", { slug: "shop", ...projectFields });
  return boardOf(api, project);
}

export async function boardOf(api, project) {
  const runner = await api.agent("runner", project.slug);
  let written = 0;

  const draft = (fields = {}) =>
    api.post("/requirements", {
      project: project.slug,
      title: `Ask ${++written}`,
      objective: "Make it so.",
      criteria: [{ text: "It is so." }],
      scopeKeys: [`area-${written}`],
      ...fields,
    });
  const approved = async (fields) => api.post(`/requirements/${(await draft(fields)).id}/approve`);
  const read = ({ id }) => api.get(`/requirements/${id}`);

  /** The lease, with `report` to speak as its agent; null when nothing is handed out. */
  async function claim(body = {}, headers = {}) {
    const lease = await runner.post(`/projects/${project.slug}/claim`, body, headers);
    if (!lease) return null;
    const agent = api.as(lease.token);
    const report = (route, sent) =>
      agent.send("POST", `/attempts/${lease.attemptId}/${route}`, sent);
    const checkpoint = (proof = "a diff", more = {}) =>
      report("checkpoints", { summary: "Did a step.", proof, nextStep: "The next.", ...more });
    async function finish(sent = {}) {
      await checkpoint("the last diff");
      const reply = await report("finish", { claims: [], ...sent });
      expect(reply.status).toBe(200);
      return reply.body;
    }
    return { ...lease, agent, report, checkpoint, finish };
  }

  return {
    api,
    project,
    runner,
    draft,
    approved,
    read,
    claim,
    move: ({ id }, name, body) => api.send("POST", `/requirements/${id}/${name}`, body),
    waiting: async (requirement) => (await read(requirement)).waiting.map(({ code }) => code),
    reaches: (requirement, state) =>
      expect.poll(async () => (await read(requirement)).state).toBe(state),
    /** Judges the door as it stands, and looks again if evidence lands in between. */
    judge: (requirement, decision, reason = "I looked.") =>
      until(async () => {
        const doorDigest = (await read(requirement)).door.digest;
        const order = { decision, reason, doorDigest };
        const reply = await api.send("POST", `/requirements/${requirement.id}/verdicts`, order);
        return reply.body.code !== "door_moved" && reply;
      }),
  };
}
