import { disclosed } from "../../../../core/witness/constats/disclosure.ts";
import { reportsInfeasible, retold } from "../../../../core/witness/door/claims.ts";
import { Mark } from "../../../console/ui/icons.tsx";
import { Badge, Facts, Note, Panel, Term } from "../../../console/ui/parts.tsx";
import { exactTime } from "../../../console/ui/words.ts";
import { Objective } from "../../../ledger/pages/words.tsx";
import { signInWords } from "../../../workspaces/pages/account.tsx";
import { Observed, type ObservedProps, Warnings } from "../../door/pages/evidence.tsx";
import { Ladder } from "../../door/pages/ladder.tsx";
import type { ConstatReading } from "../constats.ts";

export function constatTitle({ number, statement }: ConstatReading): string {
  return statement
    ? `Constat ${number}: ${statement.predicate.requirement.title}`
    : `Constat ${number}`;
}

export function Downloads({ at }: { at: string }) {
  return (
    <>
      <button type="button" class="scripted" data-print>
        Print
      </button>
      <a class="button" href={`${at}/constat.json`}>
        Download
      </a>
    </>
  );
}

export function asDownload(name: string, value: unknown): Response {
  const headers = {
    "content-disposition": `attachment; filename="${name}"`,
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  };
  return Response.json(value, { headers });
}

interface DocumentProps extends Pick<ObservedProps, "contentOf"> {
  of: ConstatReading;
  /** This constat's own address, below which its files are. */
  at: string;
}

/** A constat for a person. It shows only what its signature covers. */
export function ConstatDocument({ of: reading, at, contentOf }: DocumentProps) {
  const { statement, disclosures, evidence, digest, keyId } = reading;
  if (!statement) {
    return (
      <Note tone="bad">
        <strong>This record does not verify, so none of it is shown.</strong> {reading.problem}
      </Note>
    );
  }
  const predicate = retold(statement.predicate);
  const { project, requirement, attempt, verdict, judge, previous } = predicate;
  const name = disclosed(disclosures, judge.nameDigest) ?? "a judge whose name has been erased";
  const reason = disclosed(disclosures, verdict.reasonDigest);

  return (
    <>
      <section class="panel">
        <div class="seal">
          <Mark />
          <div>
            <strong>
              {reportsInfeasible(predicate) ? "Not done, agreed" : "Accepted"} by {name}
            </strong>
            <p class="muted">
              {exactTime(predicate.sealedAt)}, for {project.repository ?? project.slug}
            </p>
          </div>
          <Badge tone="good">Signature checked</Badge>
        </div>
        <div class="stack tight padded ruled">
          <p class="written">{reason ?? "The reason has been erased with its judge."}</p>
          <Facts
            of={[
              [
                <Term of="judge">The judge</Term>,
                `${judge.personOutsideHarness ? "A person, outside the harness: no agent, runner or CI job." : "A member whose own token ran the attempt."} ${judge.isAuthor ? "They also wrote the ask." : "Someone else wrote the ask."}`,
              ],
              [
                "Signed in by",
                judge.weakestSignIn ? (
                  <Badge tone="warn">{signInWords.token}</Badge>
                ) : (
                  signInWords[judge.signIn]
                ),
              ],
              [
                "Confirmed",
                verdict.confirmation
                  ? "With a passkey, bound to this verdict"
                  : "Not with a passkey",
              ],
            ]}
          />
        </div>
      </section>
      <Warnings of={predicate} />
      <Panel title="What was asked" aside={requirement.reference}>
        <Objective of={requirement} />
      </Panel>
      <Ladder of={predicate.ladder} unfolded />
      <Observed
        claims={predicate.claims}
        evidence={evidence}
        disclosures={disclosures}
        contentOf={contentOf}
      />
      <Panel title="The record">
        <Facts
          of={[
            ["Commit", attempt.commit ? <code>{attempt.commit}</code> : "None was named"],
            ["Pull request", attempt.pullRequest && `#${attempt.pullRequest}`],
            ["Its target", attempt.target],
            [<Term of="lane">Lane</Term>, attempt.lane],
            ["Frozen words", <code>{requirement.hash}</code>],
            [<Term of="constat">This constat</Term>, <code>{digest}</code>],
            [
              "The one before",
              previous ? <code>{previous}</code> : "None: it is the project's first",
            ],
            ["Signing key", <code>{keyId}</code>],
          ]}
        />
        <small>
          This server checked the signature. To check it yourself, save{" "}
          <a href={`${at}/constat.json`}>the constat</a> and{" "}
          <a href={`${at}/keys.json`}>the public keys</a>, and run{" "}
          <code>assay verify constat.json --key keys.json</code>.
        </small>
      </Panel>
    </>
  );
}
