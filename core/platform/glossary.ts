const buildingTerms = {
  requirement:
    "One ask, with acceptance criteria, scope keys and an envelope. Approval freezes its words.",
  criterion: "One rule that a requirement is judged by. It may name the check that shows it.",
  envelope:
    "The limits approved with a requirement: tokens, spend, time, the paths that may be touched, and the evidence expected.",
  "scope key":
    "The name of something that a requirement touches, such as repo/api. Two requirements whose keys overlap are never under way together.",
  station: "A requirement's column on the board. It follows from the requirement's state.",
  runner:
    "A program on your own machine or CI that takes approved work and runs your coding agent on it.",
  "standing wake":
    "A runner that stays up and asks for work, so that approval alone starts an agent.",
  profile:
    "What a runner declares about itself: the kinds of work that it takes, its capacity and its cost. Assay does not verify it.",
  lane: "A slot that a running attempt takes. Their number caps how many attempts a project has at once.",
  lease:
    "An attempt's hold on its requirement, for a limited time. Checkpoints and heartbeats renew it.",
  attempt:
    "One go at a requirement, under one lease. A pull request that names a requirement is an attempt too.",
  packet:
    "All that an agent is handed: the frozen words, the latest checkpoint, and whole pieces of context within a byte budget. It lists what it left out.",
  context:
    "Reference material attached to a requirement. An agent may read it, and it authorises nothing.",
  handoff:
    "A record of the packet, the ordered manifest and the container spec prepared for an attempt. It is no permission to run.",
  checkpoint:
    "An agent's note of progress: a summary, a proof, the next step and the tokens used so far.",
  "checkpoint proof":
    "The text that a checkpoint cites. It is the agent's own word, and the same one three times running stops the attempt as a loop.",
  claims:
    "What an agent says of its own work, such as that the tests pass. Assay shows them beside the evidence, and never counts them as any.",
  declared: "Stated by an agent or a runner, and not measured by Assay.",
  stacking:
    "Starting a requirement on top of a dependency that is still awaiting verdict. They are judged in order.",
  "failure fingerprint": "The key that groups attempts which failed in the same way.",
} as const;

const judgingTerms = {
  witness:
    "The part of Assay that reads CI and the diff for an attempt. It runs none of your code.",
  reporter: "The command in your CI that runs the tests in several ways and uploads what happened.",
  evidence:
    "A fact about an attempt that Assay read from the forge, a report or a judge. It always says which.",
  ladder:
    "How far the evidence for one criterion goes, in five rungs: a check is named, it passed, it failed before the code existed, it touches the changed lines, and it notices when they break.",
  unproven:
    "Said of a check that passed but was never seen to fail. It may be a check that cannot fail.",
  "awaiting verdict":
    "The state of finished work whose evidence has settled, until a judge decides or a new push comes. The API calls it validating.",
  "verdict page":
    "What a judge is shown: one attempt's evidence, with a digest that the verdict names. The API and the command line call it the door.",
  verdict:
    "A judge's decision to accept or refuse, with a reason. Assay may draft the reason, and never the decision.",
  seal: "To make a review or a verdict final, in one transaction.",
  constat:
    "The numbered, signed record of one acceptance. Each names the one before it, and anyone can check it without this server.",
  release:
    "An accepted change on its way out: queued, taken, waiting for a person, merged, live or refused. Assay only observes it.",
  notice: "A signed message to your chat or webhook when something needs a person.",
} as const;

const reviewingTerms = {
  item: "Something that can be reviewed or worked on, such as a pull request, an issue, a document or a requirement.",
  version: "An item as it stood at one moment. For a pull request, its head commit names it.",
  event: "An entry in an item's log, such as a push or an approval. The log only grows.",
  practice:
    "One written expectation of how work is done, with when it applies, what it reads and who checks it. Each edit makes a new version.",
  "practice script":
    "JavaScript that checks one practice with no network and no secrets. If it fails, nothing answers in its place.",
  "review scope": "The repositories, people and paths that a workspace lets Assay review.",
  review:
    "One check of practices against an item at one version. A review written at the forge is a pull request review, which is an item.",
  origin: "What started a review: an event, a request, a schedule or a backfill.",
  "quiet window":
    "The wait after an event, so that a burst of pushes gets one review. Each new event extends it, up to a cap.",
  milestone:
    "An event after which every selected practice is checked afresh: opened, reopened, ready, or a request. Other events recheck only what has changed.",
  source:
    "Material captured for a review, such as the diff or the description. Credentials in it are masked first.",
  "source fingerprint":
    "The digest of a captured source. An observation stays current while the fingerprints of what it read stay the same.",
  candidate:
    "What a script or a model proposes about one practice. It counts for nothing until it is admitted.",
  admission:
    "The checks that a candidate must pass: every quote is found in the source, and every claim of absence rests on a search that Assay ran.",
  observation:
    "An admitted answer for one practice: met, not met, does not apply, or could not determine. It never changes.",
  problem:
    "One shortfall in an observation, with its quotes and a severity: critical, major, minor or trivial.",
  citation: "A path, a range of lines, and the exact text found there.",
  coverage:
    "What was read for an observation and what was not, as Assay measured it. Nothing is met on partial coverage.",
  withheld:
    "Ended with no observation, for a stated reason. It says nothing about the work, good or bad.",
  lineage:
    "How a problem compares with the previous review of the same practice: new, unchanged, updated or absent.",
  scan: "A review of the files on a repository's default branch.",
  backfill: "A batch of reviews of earlier work. It runs in the background and gives no feedback.",
  feedback:
    "What Assay says to a developer, resting on stored observations: on the work, on their practice page, or in conversation.",
  "feedback mode":
    "Whether feedback is off, waits for an admin's approval before it is posted, or is posted by itself. A practice inherits it from its group, then its workspace.",
  dispute:
    "A developer's reply that a note is wrong. That problem is not raised again, unless an admin rejects the dispute.",
  standing: "How one developer's recent work fares on a practice. Only that developer sees it.",
  conversation:
    "A developer's private questions about their feedback. Each question and its answer is a turn.",
} as const;

const runningTerms = {
  run: "One leased execution of a review, of the wording of its feedback, or of a conversation turn.",
  epoch:
    "A number that rises whenever a run or an attempt is replaced. A write that names an older one is refused.",
  sandbox: "The disposable place where a run does its slow work. Losing one loses nothing.",
  "call pool": "The capacity of one model provider, shared by every model that uses it.",
  "learned limit":
    "How many calls at once a pool has found that its provider serves. Nobody has to set it.",
  permit: "One call's place in its pool. It expires if its holder goes silent.",
  band: "A call's priority: interactive, batch or background.",
  "interactive reserve": "The share of a pool kept for conversations while someone is conversing.",
  budget:
    "A cap on tokens, money or reviews. Past it, model work waits and scripted practices go on.",
  action:
    "One thing that Assay does outside itself, such as posting a comment. It is never done twice.",
  marker: "A hidden line in a posted comment, by which Assay finds the comment again.",
  "idempotency key":
    "A string sent with a request, so that sending it again gives the first reply and has no second effect.",
  sweep:
    "The job, run each minute, that wakes overdue work, catches missed webhooks and removes expired data.",
  "browser fault":
    "An error in the console's script. The browser reports it, and the server counts it.",
} as const;

export const glossaryTopics = {
  "People and places": {
    workspace:
      "One team's part of a deployment. Every record belongs to exactly one, and no request crosses to another.",
    member:
      "A person in a workspace: an admin, an author or a reader. Agents hold tokens and are never members.",
    admin:
      "A member who also manages the workspace's people, connections, models, practices and settings.",
    author:
      "A member who writes and approves requirements, and reads the workspace's work and reviews.",
    reader:
      "A member who sees only the constats, with their evidence, of the projects granted, and changes nothing.",
    judge:
      "A member who may give verdicts in one project. It is granted project by project, apart from the role.",
    operator:
      "Whoever holds the deployment's admin token. They create workspaces, and start as the admin of each.",
    connection: "The credentials and the webhook address for one account at a forge.",
    forge: "The service that hosts a repository: GitHub, GitLab or Gitea.",
    project: "One repository, with its lanes, judges and review scope.",
    token:
      "A secret that lets a program act in one workspace: as a member, a runner, a reporter or one attempt.",
    passkey: "A key on your own device that signs you in, and that can confirm a verdict.",
  },
  Reviewing: reviewingTerms,
  Building: buildingTerms,
  Judging: judgingTerms,
  Running: runningTerms,
} as const;

const { "People and places": peopleTerms } = glossaryTopics;

/** Every word that Assay gives a meaning of its own. The console and the manual both read this. */
export const glossary = {
  ...peopleTerms,
  ...reviewingTerms,
  ...buildingTerms,
  ...judgingTerms,
  ...runningTerms,
};
export type TermName = keyof typeof glossary;

/** The text of `docs/glossary.md`. */
export function glossaryMarkdown(): string {
  const tables = Object.entries(glossaryTopics).map(([topic, terms]) => {
    const rows = Object.entries(terms).map(([term, meaning]) => `| ${term} | ${meaning} |`);
    return [`## ${topic}`, "", "| Term | Meaning |", "| --- | --- |", ...rows].join("\n");
  });
  const lead =
    "Each word has one meaning in the code, the API and the console, which serves this page at `/glossary`.";
  return `${["# Glossary", lead, ...tables].join("\n\n")}\n`;
}

/** A state as a sentence has it. `not_done` is an `infeasible` answer that a judge accepted. */
export function stateInWords(state: string): string {
  if (state === "validating") return "awaiting verdict";
  return state === "not_done" ? "not done, agreed" : state.replaceAll("_", " ");
}
