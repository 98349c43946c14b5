export const buildingTerms = {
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
    "Starting a requirement on top of a dependency that still waits at the door. They are judged in order.",
  "failure fingerprint": "The key that groups attempts which failed in the same way.",
} as const;
