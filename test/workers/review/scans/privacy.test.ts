import { expect, inject, test } from "vitest";
import { connectForge } from "../../../servers/forge/connect.ts";
import { answerReviews } from "../../../support/answers.ts";
import { readsOf, routesOf } from "../../../support/routes.ts";
import { reviewing } from "../examine/setup.ts";

test("no route shows an author a scan's problems", async () => {
  const practices = { p: { kinds: ["file"], reads: { file: "required" } } };
  const { api, ended } = await reviewing(practices, answerReviews({ p: [{ quote: "backdoor" }] }));
  const { project } = await connectForge(api, { files: { "a.ts": "backdoor();\n" } });
  const { scanId } = await api.post(`/projects/${project.id}/scans`, { practices: ["p"] });
  const { itemId } = await ended(scanId);
  const [{ observationId }] = (await api.get(`/scans/${scanId}/report`)).data;
  await api.put(`/observations/${observationId}/mark`, { reason: "That backdoor is known." });

  const ids = { scans: scanId, reviews: scanId, items: itemId, observations: observationId };
  const paths = [
    ...readsOf(await routesOf(inject("server")), { ...api, ids }).map(({ path }) => path),
  ]
    .filter((path) => path.includes(api.slug))
    .map((path) => path.slice(path.indexOf(api.slug) + api.slug.length));
  paths.push(`/observations?review=${scanId}`, `/observations?item=${itemId}`);
  async function telling(client) {
    const replies = await Promise.all(paths.map((path) => client.send("GET", path)));
    const tells = ({ body }) => new RegExp(`backdoor|${observationId}`).test(JSON.stringify(body));
    return paths.filter((_, at) => replies[at].status === 200 && tells(replies[at]));
  }

  expect(await telling(api)).toEqual(
    expect.arrayContaining(["/observations", "/marks", `/reviews/${scanId}/sarif`]),
  );
  expect(await telling(await api.member("author"))).toEqual([]);
});
