import type { Command } from "commander";
import type { RequirementView } from "../../../core/ledger/requirements/views.ts";
import type { Reason } from "../../../core/ledger/runners.ts";
import { stateInWords } from "../../../core/platform/glossary.ts";
import { dollars } from "../../../core/platform/wording.ts";
import { type ProjectOptions, projectCommand } from "../../platform/client/project.ts";

export function headline({ reference, state, title }: RequirementView): string[] {
  return [`${reference} is ${stateInWords(state)}: ${title}`];
}

function labelled(label: string, value: string | false | null | undefined): string | null {
  return value ? `${label.padEnd(12)}${value}` : null;
}

export function describe(view: RequirementView & { waiting?: Reason[] }): (string | null)[] {
  const { envelope, budget, attempt, failure } = view;
  const criteria = view.criteria.map(
    ({ text, check }, index) => `  ${index + 1}. ${text}${check ? ` (check: ${check})` : ""}`,
  );
  const waiting = (view.waiting ?? []).filter(
    ({ code }) => view.state === "approved" || code === "door_waits",
  );
  return [
    ...headline(view),
    "",
    view.objective,
    "",
    ...criteria,
    "",
    view.body ? `${view.body}\n` : null,
    labelled("Version", `${view.version}, sha256:${view.digest}`),
    labelled("Kind", `${view.kind}, priority ${view.priority}`),
    labelled("Scope", view.scopeKeys.join(", ")),
    labelled("Needs", view.dependencies.join(", ")),
    labelled(
      "Each try",
      `${dollars(budget.spendUsd, { exact: true })}, ${budget.timeSeconds} s, a packet of ${budget.packetBytes} bytes`,
    ),
    labelled("Tokens", `${view.declaredTokens} declared, of ${budget.tokens}`),
    labelled("May touch", envelope.allowedPaths.join(", ")),
    labelled("Never", envelope.excludedPaths.join(", ")),
    labelled("Evidence", envelope.evidence.join(", ")),
    labelled(
      "Retries",
      `${envelope.automaticRetries} automatic; stacking is ${envelope.stacking ? "on" : "off"}`,
    ),
    ...view.offers.map(({ criterion, check }) =>
      labelled("Offered", `for criterion ${criterion}, by the agent: ${check}`),
    ),
    ...view.contexts.map(({ digest, label, bytes }) =>
      labelled("Context", `${digest} ${label} (${bytes} bytes)`),
    ),
    labelled("Attempt", attempt && `${attempt.number}, ${attempt.status} (${attempt.id})`),
    labelled(
      "Blocked",
      failure && `${failure.category}: ${failure.summary} ${failure.detail ?? ""}`,
    ),
    labelled("Refused", view.refusal),
    ...waiting.map(({ detail }) => labelled("Waiting", detail)),
  ];
}

/** Adds a verb about one requirement, which is named by id, `REQ-12` or key. */
export function requirementCommand(parent: Command, usage: string, description: string): Command {
  return projectCommand(parent, usage, description);
}

export function qualified(name: string, { project, fromClone }: ProjectOptions): string {
  return project && !(fromClone && name.includes(":")) ? `${project}:${name}` : name;
}

export function requirementPath(name: string, options: ProjectOptions, below = ""): string {
  return `/requirements/${encodeURIComponent(qualified(name, options))}${below}`;
}
