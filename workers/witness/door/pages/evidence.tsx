import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import { type Disclosure, disclosed } from "../../../../core/witness/constats/disclosure.ts";
import type { DoorReview, Dossier, WeighedClaim } from "../../../../core/witness/door/door.ts";
import type { Evidence } from "../../../../core/witness/evidence/evidence.ts";
import {
  Badge,
  Fold,
  Meta,
  Note,
  Outside,
  Panel,
  Status,
  Term,
} from "../../../console/ui/parts.tsx";
import { count, sentence } from "../../../console/ui/words.ts";
import { reporters } from "./ladder.tsx";

const standingTones = { contradicted: "bad", supported: "good", not_checked: "plain" } as const;

/** Where the accounts disagree, and what never came. It is read before anything else. */
export function Warnings({
  of: { disagreements, missing },
}: {
  of: Pick<Dossier, "disagreements" | "missing">;
}) {
  const notes = [
    ["bad", "The evidence disagrees", disagreements],
    ["warn", "Missing", missing],
  ] as const;
  return (
    <>
      {notes.map(
        ([tone, heading, lines]) =>
          lines.length > 0 && (
            <Note tone={tone}>
              <strong>{heading}</strong>
              <ul>
                {lines.map((line) => (
                  <li>{line}</li>
                ))}
              </ul>
            </Note>
          ),
      )}
    </>
  );
}

function Claims({ of }: { of: WeighedClaim[] }) {
  return (
    <Panel title={<Term of="claims">What the agent claims</Term>} flush>
      {of.length === 0 && <p class="padded muted">It made no claims.</p>}
      <ul class="list">
        {of.map(({ kind, text, standing, detail }) => (
          <li class="stack close">
            <div class="lined">
              <span class="title">{sentence(kind)}</span>
              <Badge tone={standingTones[standing]}>{sentence(standing)}</Badge>
            </div>
            {text && <q class="written">{text}</q>}
            <small>{detail}</small>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export interface ObservedProps {
  claims: WeighedClaim[];
  evidence: Evidence[];
  disclosures: Disclosure[];
  /** Where stored bytes are served to this visitor. */
  contentOf(blobDigest: string): string;
}

function Piece({
  of: piece,
  disclosures,
  contentOf,
}: { of: Evidence } & Omit<ObservedProps, "claims" | "evidence">) {
  const { kind, summary, result, source, data, blob } = piece;
  const note = typeof data.note === "string" && disclosed(disclosures, data.note);
  return (
    <li class="stack close">
      <div class="lined">
        <span class="written">{summary}</span>
        {result !== "noted" && <Status of={result} />}
      </div>
      {note && <q class="written">{note}</q>}
      <Meta
        of={[
          sentence(kind),
          <Outside href={source.url}>{reporters[source.reportedBy]}</Outside>,
          blob && <a href={contentOf(blob.digest)}>download</a>,
          kind === "preview" && <Outside href={String(data.url)}>open the preview</Outside>,
        ]}
      />
    </li>
  );
}

/** The agent's word beside Assay's own, and then the pictures. */
export function Observed({ claims, evidence, ...rest }: ObservedProps) {
  const pictures = evidence.filter(({ kind, blob }) => kind === "screenshot" && blob);
  const { files = [], findings = [] } = Object.groupBy(
    evidence.filter((piece) => !pictures.includes(piece)),
    ({ kind }) => (kind === "artifact" || kind === "criterion_check" ? "files" : "findings"),
  );

  return (
    <>
      <div class="beside">
        <Claims of={claims} />
        <Panel title={<Term of="evidence">What Assay observed</Term>} flush>
          {evidence.length === 0 && (
            <p class="padded muted">Nothing. No forge or CI reported on this attempt.</p>
          )}
          <ul class="list">
            {findings.map((piece) => (
              <Piece of={piece} {...rest} />
            ))}
            {files.length > 0 && (
              <li>
                <Fold
                  summary={count(files.length, "report or check", "reports and checks")}
                  open={findings.length === 0 && files.length < 4}
                >
                  <ul class="list panel">
                    {files.map((piece) => (
                      <Piece of={piece} {...rest} />
                    ))}
                  </ul>
                </Fold>
              </li>
            )}
          </ul>
        </Panel>
      </div>
      {pictures.length > 0 && (
        <Panel title="Screenshots">
          <div class="pictures">
            {pictures.map(
              ({ blob, ...piece }) =>
                blob && (
                  <figure>
                    <a href={rest.contentOf(blob.digest)}>
                      <img src={rest.contentOf(blob.digest)} alt={piece.summary} loading="lazy" />
                    </a>
                    <figcaption>
                      <Meta of={[piece.name, reporters[piece.source.reportedBy]]} />
                    </figcaption>
                  </figure>
                ),
            )}
          </div>
        </Panel>
      )}
    </>
  );
}

export function PracticeReview({ of, base }: { of: DoorReview; base: string }) {
  const { itemId, status, observations, withheld } = of;
  const problems = observations.flatMap(({ practice, problems }) =>
    problems.map((one) => ({ ...one, practice })),
  );
  const outcomes = [...Map.groupBy(observations, ({ outcome }) => outcome)];
  const tally = outcomes.map(([outcome, group]) => `${sentence(outcome)}: ${group.length}`);
  const reasons = [...Map.groupBy(withheld, ({ reason }) => reason)];

  return (
    <Panel title="Practice review" aside={<a href={`${base}/items/${itemId}`}>In full</a>} flush>
      <ul class="list">
        {problems.map(({ severity, message, path, line, practice }) => (
          <li class="stack close">
            <p>
              <Status of={severity} /> {message}
            </p>
            <Meta of={[sentence(practice), path && `${path}:${line}`]} />
          </li>
        ))}
        <li class="stack close">
          {status ? (
            <p>
              <Status of={status} /> <Meta of={tally} />
            </p>
          ) : (
            <p class="muted">No review has covered this head.</p>
          )}
          {reasons.map(([reason, group]) => (
            <small>{`${count(group.length, "practice")} withheld. ${explain(reason).sentence}`}</small>
          ))}
        </li>
      </ul>
    </Panel>
  );
}
