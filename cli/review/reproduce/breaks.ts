import { matchingPaths } from "../../../core/platform/diffs/paths.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import type { Break } from "../../../core/proof/breaks/break.ts";
import { wire } from "../../../core/proof/breaks/wire.ts";
import type { Finding, Proof } from "../../../core/proof/findings/finding.ts";
import { placeOf } from "../../../core/proof/findings/formats.ts";
import type { WrittenTest } from "../../../core/proof/findings/written.ts";
import type { Draft } from "../../../core/review/reproduce/draft.ts";
import { type Flaw, withDecoy } from "../../../core/review/reproduce/judge.ts";
import { repositoryTop } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";
import { diffOf } from "../../proof/engine/wiring.ts";
import type { Offer } from "../../proof/print.ts";
import { localModel, reproducingNeedsModel } from "../examine/model.ts";
import { type Bench, withBench } from "./bench.ts";
import { pastLimit, type Reproducing, Subject, triedAtMost, writeTest } from "./writer.ts";

/** The break that a finding shows. It is made anew, since a saved proof is only its tests' word. */
async function breakOf({ text, at }: Subject, shown: Finding["diff"]): Promise<Break | undefined> {
  const wired = await wire(at.path, text, [at.startLine], { firstId: 1 });
  return ("breaks" in wired ? wired.breaks : []).find((fault) => {
    const { before, after } = diffOf({ plain: text }, fault);
    return mask(before) === shown?.before && mask(after) === shown.after;
  });
}

async function judge(subject: Subject, fault: Break, draft: Draft): Promise<WrittenTest | Flaw> {
  const { text, at } = subject;
  const atHead = await subject.sightAtHead(draft);
  if ("flaw" in atHead) return atHead;
  if ("failed" in atHead)
    return { flaw: "The test fails on the code as it is.", said: atHead.failed[0].message };

  const { before, after } = diffOf({ plain: text }, fault);
  const edited = text.slice(0, fault.start) + fault.replacement + text.slice(fault.end);
  const broken = await subject.sight(draft, withDecoy(at.path, edited, before));
  if ("flaw" in broken) return { ...broken, flaw: `With the break: ${broken.flaw}` };
  if ("passed" in broken) return { flaw: "The test passes with the break too." };

  const again = await subject.sight(draft, withDecoy(at.path, text, after));
  if ("passed" in again) return subject.written(draft, broken.failed[0]);
  return { flaw: "The test does not always pass, or it reads the code's text." };
}

async function testFor(bench: Bench, finding: Finding, setting: Reproducing) {
  const { path, line, diff } = finding;
  const subject = await Subject.at(bench, { path, startLine: line, endLine: line });
  if (typeof subject === "string") return subject;
  const fault = await breakOf(subject, diff);
  if (!fault) return "The break could not be made again.";

  setting.say?.(`Writing a test for ${placeOf(finding)}.`);
  const question = { kind: "BREAK", path, line, code: diff?.before, edited: diff?.after } as const;
  return writeTest<WrittenTest>(subject, setting, { question }, (draft) =>
    judge(subject, fault, draft),
  );
}

/** The proof, with a test for each unnoticed break that one was seen to notice. */
export async function reproduceBreaks(proof: Proof, setting: Reproducing): Promise<Proof> {
  const unnoticed = proof.findings.filter(({ kind }) => kind === "unnoticed_break");
  if (unnoticed.length === 0) return proof;

  const isIgnored = matchingPaths(setting.ignore ?? []);
  const tests = await withBench({ ...setting, head: proof.head }, async (bench) =>
    Promise.all(
      unnoticed.map((finding, index) => {
        if (typeof bench === "string") return bench;
        if (isIgnored(finding.path)) return "The model is not shown this file.";
        return index < triedAtMost ? testFor(bench, finding, setting) : pastLimit;
      }),
    ),
  );
  const untried = [...proof.untried];
  const findings = proof.findings.map((finding) => {
    const test = tests[unnoticed.indexOf(finding)];
    if (typeof test !== "string") return test ? { ...finding, noticedBy: test } : finding;
    untried.push({ path: placeOf(finding), reason: `No test is offered. ${test}` });
    return finding;
  });
  return { ...proof, findings, untried };
}

/** For `assay prove --reproduce`. */
export async function openOffer(repo: string): Promise<Offer> {
  const [folder, model] = await Promise.all([repositoryTop(repo), localModel()]);
  if (!model) throw new CliError(reproducingNeedsModel);
  return (proof, { signal, say }) => reproduceBreaks(proof, { folder, model, signal, say });
}
