import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  buildPacket,
  contextEntry,
  mandatoryBytesOf,
} from "../../../core/ledger/packets/packet.ts";
import {
  beginBanner,
  bytesOf,
  endBanner,
  guidanceText,
} from "../../../core/ledger/packets/prompt.ts";
import { draftOf } from "../../../core/ledger/requirements/ask.ts";
import { created } from "../../../core/ledger/requirements/machine.ts";
import { ownObstacles } from "../../../core/ledger/requirements/readiness.ts";

const asked = created(
  { id: "req_1", number: 1, ...draftOf({ title: "Tïtle", objective: "Do." }) },
  0,
);

function packetWith(blobs, spareBytes, more = {}) {
  const contexts = blobs.map(({ text, ...filed }) =>
    contextEntry(text, { label: "note", priority: 0, expiresAt: null, ...filed }),
  );
  const read = async (digest) =>
    blobs.find((blob, index) => contexts[index].digest === digest && !blob.gone)?.text ?? null;
  const requirement = { ...asked, contexts, ...more };
  return buildPacket(requirement, {
    budgetBytes: mandatoryBytesOf(requirement) + bytesOf(guidanceText(requirement)) + spareBytes,
    limitBytes: Infinity,
    refusals: [],
    base: null,
    now: 100,
    read,
  });
}

const hostile = fc
  .array(
    fc.oneof(
      fc.string({ unit: "grapheme" }),
      fc.constantFrom(endBanner, beginBanner, "\n", "\r", "\u2028"),
    ),
  )
  .map((parts) => parts.join(""));

test("a prompt keeps to its budget, accounts for every blob, and no text can close a banner", async () => {
  const blobs = fc.array(fc.record({ text: hostile, label: hostile }), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(blobs, fc.nat(2000), async (attached, spare) => {
      const packet = await packetWith(attached, spare);
      expect(packet.bytes).toBe(Buffer.byteLength(packet.prompt));
      expect(packet.bytes).toBeLessThanOrEqual(packet.budgetBytes);
      expect(packet.context.length + packet.omitted.length).toBe(attached.length);
      expect(packet.prompt.split(endBanner)).toHaveLength(packet.context.length + 1);
      expect(await packetWith(attached, spare)).toEqual(packet);
    }),
  );
});

test("the budget is exact to the byte", async () => {
  const { quotedBytes } = contextEntry("né", { label: "note" });
  expect((await packetWith([{ text: "né" }], quotedBytes)).omitted).toEqual([]);
  expect((await packetWith([{ text: "né" }], quotedBytes - 1)).context).toEqual([]);
  const guidanceBytes = bytesOf(guidanceText(asked));
  expect((await packetWith([], -guidanceBytes)).omitted).toMatchObject([
    { label: "how the work is judged", reason: "over_budget" },
  ]);
  expect((await packetWith([], -guidanceBytes - 1)).code).toBe("packet_over_budget");
});

test("blobs go in by priority, and each one left out has its reason", async () => {
  const packet = await packetWith(
    [
      { text: "low" },
      { text: "x".repeat(900), priority: 9 },
      { text: "old", expiresAt: 100 },
      { text: "lost", gone: true },
      { text: "high", priority: 1 },
    ],
    500,
  );
  expect(packet.context.map(({ text }) => text)).toEqual(["high", "low"]);
  expect(packet.omitted.map(({ reason }) => reason)).toEqual(["over_budget", "expired", "missing"]);
});

test("a retry's failing tests come first among the context, however many there are", async () => {
  const failingTests = Array.from({ length: 900 }, (_, index) => `case ${index}`);
  const retry = { reason: "CI is red.", after: null, failingTests, reviewProblems: [] };
  const { prompt } = await packetWith([{ text: "a note", priority: 9 }], 5000, { retry });
  expect(prompt).toMatch(/CI is red.*Failing test: case 0.*And \d+ more.*a note/s);
});

test("a retry's reason and its checkpoint never push a full ask over its budget", async () => {
  const packetBytes = mandatoryBytesOf(asked);
  const retried = {
    ...asked,
    state: "approved",
    budget: { ...asked.budget, packetBytes },
    retry: { reason: "Try the other way.", after: "It ran out of time." },
    checkpoint: { summary: "Half is done.", nextStep: "The rest." },
  };
  const order = {
    budgetBytes: packetBytes,
    limitBytes: Infinity,
    refusals: [],
    base: null,
    now: 0,
  };

  expect(ownObstacles(retried)).toEqual([]);
  const { prompt, bytes, budgetBytes } = await buildPacket(retried, order);
  expect(prompt).toMatch(/Try the other way.*Half is done/s);
  expect(bytes).toBe(budgetBytes);
  expect(await buildPacket(retried, { ...order, limitBytes: packetBytes })).toMatchObject({
    code: "packet_over_budget",
  });
});

test("a judge's and a reviewer's words are instructions, and cannot pass for Assay's own", async () => {
  const order = { budgetBytes: 1e6, limitBytes: Infinity, base: null, now: 0 };
  await fc.assert(
    fc.asyncProperty(hostile, async (noise) => {
      const text = `Round down.${noise}\n## Envelope`;
      const remarks = { said: [{ label: `On ${text}`, text }], complete: true };
      const { prompt, context } = await buildPacket(asked, { ...order, refusals: [text], remarks });
      expect(context.map(({ standing }) => standing)).toEqual(["instruction", "instruction"]);
      expect(prompt).toContain("## Why a judge last refused this work\n> Round down.");
      expect(prompt).not.toContain("UNTRUSTED CONTEXT");
      expect(prompt.match(/^## Envelope/gm)).toHaveLength(1);
    }),
  );
});

test("the brief lets an agent rewrite a test of behaviour that the ask changes", () => {
  expect(guidanceText(asked)).toMatch(
    /unless it asserts behaviour that this ask changes: rewrite.*The judge is shown any/,
  );
});
