import { placesOf } from "../support/flawed.ts";
import { isAnswer, notesOn } from "./pull-strand.ts";
import { unnoticedLine, unseenSentence } from "./versions.ts";

const green = (check) => (seen) =>
  seen.statuses.some(({ name, state }) => name === check && state === "success");
const verdictsOf = ({ story }) => story.verdicts;

/** Whether a seed really came to each thing that the promises are checked on. */
export const happenings = {
  "a proof at a criterion": (seen) =>
    verdictsOf(seen).some(({ door }) => door.ladder[0].summary !== unseenSentence),
  "a proof's note": ({ story }) => placesOf(notesOn(story.pull)).includes(unnoticedLine),
  "a reply in a note's thread": ({ story }) => story.pull.notes.some(isAnswer),
  "a reply on the work": ({ story }) => story.pull.comments.some(isAnswer),
  "a green gate": green("assay/evidence"),
  "a green review check": green("assay/review"),
  "a verdict under faults": (seen) => verdictsOf(seen).some(({ stormy }) => stormy),
  "a refusal": (seen) => verdictsOf(seen).some(({ decision }) => decision === "refuse"),
  "a second constat": ({ constats }) => constats.length > 1,
  "a rebase": ({ story: { versions } }) => new Set(versions.values()).size < versions.size,
  "a task set aside": ({ story }) => story.setAside.length > 0,
  "a merge": ({ story }) => story.pull.state === "merged",
  "a merge under faults": ({ story }) => story.mergedEarly,
};
