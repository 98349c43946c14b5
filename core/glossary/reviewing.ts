export const reviewingTerms = {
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
    "A developer's reply that a note is wrong. That problem is not raised again, and an admin can make it a standing exception.",
  standing: "How one developer's recent work fares on a practice. Only that developer sees it.",
  conversation:
    "A developer's private questions about their feedback. Each question and its answer is a turn.",
} as const;
