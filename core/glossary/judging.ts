export const judgingTerms = {
  witness:
    "The part of Assay that reads CI and the diff for an attempt. It runs none of your code.",
  reporter: "The command in your CI that runs the tests in several ways and uploads what happened.",
  evidence:
    "A fact about an attempt that Assay read from the forge, a report or a judge. It always says which.",
  ladder:
    "How far the evidence for one criterion goes, in five rungs: a check is named, it passed, it failed before the code existed, it touches the changed lines, and it notices when they break.",
  unproven:
    "Said of a check that passed but was never seen to fail. It may be a check that cannot fail.",
  door: "Where finished work waits for a judge. It opens once the evidence has settled, and a new push shuts it.",
  verdict:
    "A judge's decision to accept or refuse, with a reason. Assay may draft the reason, and never the decision.",
  seal: "To make a review or a verdict final, in one transaction.",
  constat:
    "The numbered, signed record of one acceptance. Each names the one before it, and anyone can check it without this server.",
  release:
    "An accepted change on its way out: queued, taken, waiting for a person, merged, live or refused. Assay only observes it.",
  notice: "A signed message to your chat or webhook when something needs a person.",
} as const;
