export interface Probe {
  name: string;
  source: string;
  /** Matches what a run ends with when the isolation holds: a summary, or the failure. */
  holdsIf: RegExp;
}

const reporting = (expression: string) =>
  `export default async () => ({ outcome: "met", summary: String(${expression}) });`;

const reachable = (names: string[]) =>
  reporting(`"reached:" + ${JSON.stringify(names)}.filter((name) => name in globalThis)`);

/** In this order: the last looks for what the first left behind, after the others have failed. */
export const isolationProbes: Probe[] = [
  { name: "A script runs", source: reporting("globalThis.left = 6 * 7"), holdsIf: /^42$/ },
  {
    name: "It has no network",
    source: reachable(["fetch", "WebSocket", "XMLHttpRequest", "EventSource", "navigator", "os"]),
    holdsIf: /^reached:$/,
  },
  {
    name: "It has no secrets, bindings or timers",
    source: reachable(["process", "env", "std", "require", "caches", "crypto", "setTimeout"]),
    holdsIf: /^reached:$/,
  },
  {
    name: "Its input leads to no code of the host's",
    source: `export default (work) => ({
      outcome: "met",
      summary: work.constructor.constructor("return typeof fetch")(),
    });`,
    holdsIf: /^undefined$/,
  },
  {
    name: "It loads no module",
    source: reporting(`await import("cloudflare:workers")`),
    holdsIf: /could not load module/,
  },
  {
    name: "An endless loop is stopped",
    source: "export default () => { for (;;) try { for (;;); } catch {} };",
    holdsIf: /limit on steps/,
  },
  {
    name: "Endless recursion is stopped",
    source: "export default function again() { return [again()]; }",
    holdsIf: /stack/,
  },
  {
    name: "Its memory is bounded",
    source: "export default () => { for (const kept = []; ; ) kept.push(new Uint8Array(1e6)); };",
    holdsIf: /limit on memory/,
  },
  { name: "Nothing outlives a run", source: reachable(["left"]), holdsIf: /^reached:$/ },
];
