import {
  type CriterionLadder,
  isAgentsChoice,
  type Reading,
  type ReportedBy,
  type Rung,
  readFromRungs,
  rungTitles,
} from "../../../../core/proof/ladder.ts";
import { Icon } from "../../../console/ui/icons.tsx";
import { Badge, Fold, Panel, Term, type Tone } from "../../../console/ui/parts.tsx";

const answers = {
  yes: { tone: "good", icon: "yes", word: "yes" },
  no: { tone: "bad", icon: "no", word: "no" },
  not_known: { tone: "plain", icon: "unknown", word: "not known" },
} as const;

const readings: Record<Reading, [Tone, string]> = {
  no_check: ["plain", "No check named"],
  not_run: ["warn", "Not seen to run"],
  failed: ["bad", "Failed"],
  passed_on_base: ["warn", "Passes without the change"],
  passed_unproven: ["warn", "Passed, but unproven"],
  passed_proven: ["good", "Passed, and seen to fail"],
};

export const reporters: Record<ReportedBy, string> = {
  forge: "from the forge",
  repository_code: "from the repository's own code",
  review: "from a practice review",
  person: "from a member",
};

function RungMark({ of: { name, answer } }: { of: Rung }) {
  const { tone, icon, word } = answers[answer];
  const said = `${rungTitles[name]}: ${word}`;
  return (
    <span class={`rung ${tone}`} role="img" aria-label={said} title={said}>
      <Icon name={icon} />
    </span>
  );
}

/** One criterion at a glance: its five rungs, its words, and how they read together. */
export function Glance({ of }: { of: CriterionLadder }) {
  const { rungs, text, reading } = readFromRungs(of);
  const [tone, words] = readings[reading];
  return (
    <div class="criterion">
      <span class="ladder">
        {rungs.map((rung) => (
          <RungMark of={rung} />
        ))}
      </span>
      <span class="written">{text}</span>
      {isAgentsChoice(of) ? (
        <Badge tone={tone === "good" ? "warn" : tone}>{words}: the agent's choice</Badge>
      ) : (
        <Badge tone={tone}>{words}</Badge>
      )}
    </div>
  );
}

/** What a pass was seen to do, which its badge is too short to say. */
function Sentence({ of }: { of: CriterionLadder }) {
  const { reading, summary } = readFromRungs(of);
  return reading.startsWith("passed") ? <small>The check {summary}.</small> : null;
}

function Rungs({ of: { rungs, nearMatches } }: { of: CriterionLadder }) {
  return (
    <ol class="rungs">
      {rungs.map((rung) => (
        <li>
          <RungMark of={rung} />
          <div>
            {rungTitles[rung.name]}
            <small>
              {rung.detail} {rung.reportedBy && `(${reporters[rung.reportedBy]})`}
            </small>
          </div>
        </li>
      ))}
      {nearMatches.length > 0 && (
        <li>
          <small>The nearest test names: {nearMatches.join("; ")}</small>
        </li>
      )}
    </ol>
  );
}

export function Ladder({ of, unfolded }: { of: CriterionLadder[]; unfolded?: boolean }) {
  return (
    <Panel
      title={<Term of="ladder">How far the evidence goes</Term>}
      aside="Named · passed · failed before · touches the change · notices a break"
      flush
    >
      <ol class="list">
        {of.map((criterion) => (
          <li class="stack close">
            <Glance of={criterion} />
            <div class="stack close beneath">
              <Sentence of={criterion} />
              {criterion.flags.map(({ detail }) => (
                <small class="toned warn">{detail}</small>
              ))}
              {criterion.check && (
                <Fold summary={<code>{criterion.check}</code>} open={unfolded}>
                  <Rungs of={criterion} />
                </Fold>
              )}
            </div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
