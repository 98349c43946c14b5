import { Agent, request } from "node:http";

/** Posts each `{headers, body}` over kept connections. `fetch` would cost more than the server. */
export async function postAll(url, requests, { connections = 32, status = 202 } = {}) {
  const agent = new Agent({ keepAlive: true, maxSockets: connections });
  const send = ({ headers, body }) =>
    new Promise((resolve, reject) => {
      request(url, { method: "POST", agent, headers }, (response) =>
        response.resume().on("end", () => resolve(response.statusCode)),
      )
        .on("error", reject)
        .end(body);
    });

  const queue = requests.values();
  let refused = 0;
  const startedAt = performance.now();
  await Promise.all(
    Array.from({ length: connections }, async () => {
      for (const next of queue) if ((await send(next)) !== status) refused += 1;
    }),
  );
  const seconds = (performance.now() - startedAt) / 1000;
  agent.destroy();
  return { seconds, perSecond: requests.length / seconds, refused };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export const rounded = (value, digits = 2) => Number(value.toFixed(digits));

export function withSpread(values, digits) {
  const [middle, least, most] = [median(values), Math.min(...values), Math.max(...values)].map(
    (value) => rounded(value, digits),
  );
  return `${middle} (${least} to ${most})`;
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export async function timed(work) {
  const startedAt = performance.now();
  const result = await work();
  return { result, ms: performance.now() - startedAt };
}

export const atMost = (measure, value, target) => ({
  measure,
  value,
  target,
  met: value <= target,
});
