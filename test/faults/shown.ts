// Promise 11. What Assay showed or signed is held against what the story did, never against its own word.
import { verifyConstat } from "../../core/witness/constats/verify.ts";
import { sentenceOf, unseenSentence } from "./versions.ts";

const named = (statuses, name) => statuses.filter((status) => status.name === name);
const newestOf = (statuses) => [
  ...new Map(statuses.map((status) => [`${status.name} ${status.head}`, status])).values(),
];
const wasSent = ({ sent }, head, name) =>
  sent.some((one) => one.head === head && one.name === name);

function predicateOf({ envelope }) {
  return JSON.parse(Buffer.from(envelope.payload, "base64")).predicate;
}

function follows(story, head, sentence) {
  if (sentence === unseenSentence) return true;
  return wasSent(story, head, "probe.json") && sentence === sentenceOf(story.versions.get(head));
}

/** A rebase keeps an acceptance, so a green gate may rest on another head of the same version. */
function restsOnVerdict({ story: { verdicts, versions }, constats }, { head, state, title, at }) {
  const given = (decision) =>
    verdicts.filter((one) => one.decision === decision && one.askedAt <= at);
  if (state === "failure") return given("refuse").some((verdict) => verdict.head === head);

  const constat = constats.find(({ number }) => title.endsWith(`in constat ${number}`));
  return given("accept").some(
    (verdict) =>
      versions.get(verdict.head) === versions.get(head) &&
      constat &&
      verdict.doorDigest === predicateOf(constat).doorDigest,
  );
}

function restsOnReview({ story, reviews, clockAt }, { head, at }) {
  const ended = ({ version, sealedAt }) => version === head && Date.parse(sealedAt) <= clockAt(at);
  return !story.versions.get(head).flawed && reviews.some(ended);
}

/** The last head had all its reviews before the merge, and none of them had to stop early. */
export function wasReviewedWhole({ story, reviews }) {
  const sealed = reviews.filter(({ version, sealedAt }) => version === story.pull.head && sealedAt);
  return !story.mergedEarly && sealed.every(({ status }) => status === "complete");
}

/** Each text that the comment on the evidence has had, as its head and its criterion's sentence. */
function published({ forge, versions }) {
  const bodies = forge.seen(/^(POST|PATCH) .*comments/).map(({ body }) => body.body);
  return bodies
    .filter((body) => body.startsWith("### REQ-"))
    .map((body) => ({
      head: [...versions.keys()].find((head) => body.includes(`At ${head.slice(0, 12)}.`)),
      sentence: /^\| 1\..*\| (.*) \|$/m.exec(body)?.[1],
    }));
}

export const shownPromises = {
  "11. the gate passes or fails only on a verdict on that version": (seen) =>
    named(seen.statuses, "assay/evidence").filter(
      (status) => status.state !== "pending" && !restsOnVerdict(seen, status),
    ),
  "11. the review's check passes only on a sound head that was reviewed": (seen) =>
    named(seen.statuses, "assay/review").filter(
      (status) => status.state === "success" && !restsOnReview(seen, status),
    ),
  "11. the review's check ends green on a sound head that was reviewed whole": (seen) => {
    const { pull, versions } = seen.story;
    const last = named(seen.statuses, "assay/review").findLast(({ head }) => head === pull.head);
    // A practice that could not run stays unexamined until it is asked again, which a push may not do.
    const everFailed = seen.reviews.some(({ stopReason }) => stopReason === "run_failed");
    // A proof that lands just as the story merges starts a review, which the merge cuts short.
    const mergedAt = seen.events.find(({ name }) => name === "merged")?.createdAt;
    const overtaken = seen.reviews.some(({ sealedAt }) => sealedAt > mergedAt);
    const sound = !versions.get(pull.head).flawed && wasReviewedWhole(seen);
    const owed = sound && !everFailed && !overtaken;
    return owed && last?.state !== "success" ? [last] : [];
  },
  // The gate of a commit that was left unjudged stays shut, as a pending check.
  "11. no status is left pending": ({ statuses, story }) =>
    newestOf(statuses).filter(
      ({ name, head, state }) =>
        state === "pending" && (name === "assay/review" || head === story.pull.head),
    ),
  "11. a criterion's sentence follows from the reports of that head": ({ story }) =>
    [
      ...story.doors.map(({ head, ladder }) => ({ head, sentence: ladder[0].summary })),
      ...published(story),
    ].filter(({ head, sentence }) => !follows(story, head, sentence)),
  "11. a proof's observation follows from the proof of that head": ({ story, observations }) =>
    observations
      .filter(({ practice }) => practice === "tests-prove-the-change")
      .filter(({ outcome }) => outcome === "met" || outcome === "not_met")
      .map(({ version, outcome }) => ({ version, outcome }))
      .filter(
        ({ version, outcome }) =>
          !wasSent(story, version, "proof.json") ||
          (outcome === "met") !== (story.versions.get(version).unnoticed === 0),
      ),
  "11. a constat is signed, and holds what its judge saw at that head": ({
    story,
    constats,
    keys,
  }) =>
    constats.flatMap((constat) => {
      const { problem } = verifyConstat(constat, keys);
      const { attempt, doorDigest, ladder, evidence } = predicateOf(constat);
      const { door } = story.verdicts.find((verdict) => verdict.doorDigest === doorDigest) ?? {};
      const digests = (pieces) => pieces.map(({ digest }) => digest).join();
      const faithful =
        door?.head === attempt.commit &&
        door.evidence.every(({ head }) => head === door.head) &&
        digests(evidence) === digests(door.evidence) &&
        ladder[0].summary === sentenceOf(story.versions.get(door.head));
      return problem ?? (faithful ? [] : `constat ${constat.number}: ${ladder[0].summary}`);
    }),
};
