export const runningTerms = {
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
