import { isDeepStrictEqual } from "node:util";
import { execaSync } from "execa";
import { flawedLines, placesOf } from "../support/flawed.ts";
import { plantedCredential } from "./review-strand.ts";

const doubles = (values) => values.filter((value, index) => values.indexOf(value) !== index);

/** The records that never change, as they stand now. */
export async function lastingRecords(api) {
  const list = async (path) => (await api.get(`${path}?limit=200`)).data;
  const events = (await list("/events")).map(
    ({ status, reason, explanation, reviewId, ...event }) => event,
  );
  return [...events, ...(await list("/observations")), ...(await list("/projects/plans/constats"))];
}

function quotesAreInTheSource({ observations, review }) {
  const files = new Map();
  const linesOf = (name) => {
    if (!files.has(name))
      files.set(name, execaSync("git", ["show", name], { cwd: review.repo.remote }).stdout);
    return files.get(name).split("\n");
  };
  return observations.flatMap(({ version, problems }) =>
    problems
      .flatMap(({ citations }) => citations)
      .filter(({ source }) => source === "diff")
      .filter(({ path, startLine, endLine, quote }) => {
        const lines = linesOf(`${version}:${path}`)
          .slice(startLine - 1, endLine)
          .join("\n");
        return !quote.split(/\[masked:[^\]]*\]/).every((part) => lines.includes(part));
      }),
  );
}

/** Each promise of `docs/guarantees.md`, as the list of what breaks it. */
const promises = {
  "1. what was acknowledged takes effect once": ({
    events,
    review,
    ledger,
    requirements,
    attempts,
  }) => {
    // A poll may tell of a change again. The item then logs it, and withholds it as known.
    const changeOf = ({ name, data }) => `${name} ${data?.head}`;
    const changes = events.map(changeOf);
    const effective = events.filter(({ status }) => status === "reviewed").map(changeOf);
    const leased = ledger.leases.map(({ attemptId }) => attemptId).sort();
    return [
      ...[...review.acknowledged].filter((name) => !changes.includes(name)),
      ...doubles(effective),
      ...(requirements.length === 2 ? [] : [`${requirements.length} requirements`]),
      ...(isDeepStrictEqual(attempts.map(({ id }) => id).sort(), leased)
        ? []
        : ["a lease nobody was told of"]),
    ];
  },
  "2. an old epoch is refused": ({ zombies, ledger }) => [
    ...zombies.filter(({ refused }) => !refused),
    ...ledger.staleReplies.filter((status) => status < 400),
  ],
  "3. quotes are in the source, and hold no credential": (seen) => {
    const said = JSON.stringify([seen.observations, seen.posted, seen.review.model.requests]);
    return [
      ...quotesAreInTheSource(seen),
      ...(said.includes(plantedCredential) ? ["a credential"] : []),
    ];
  },
  "4. every practice ends in one state, with a reason if it is no answer": ({
    reviews,
    observations,
  }) => [
    ...reviews
      .flatMap(({ practices }) => practices)
      .filter(({ status, reason, observationId }) =>
        status === "withheld" ? !reason : !observations.some(({ id }) => id === observationId),
      ),
    ...doubles(observations.map(({ reviewId, practice }) => `${reviewId} ${practice}`)),
  ],
  "5. nothing is posted twice, and only comments are written": ({ review: { pull, forge } }) => [
    ...pull.comments.slice(1).map(() => "a second summary"),
    ...doubles(placesOf(pull.notes)),
    ...forge.seen(/^(?!GET)(?!.*(comments|reviews))/).map(({ path }) => path),
  ],
  "6. only a verdict verifies, and constats are numbered without a gap": ({
    requirements,
    ledger,
    constats,
  }) => [
    ...requirements.filter(({ id, state }) => (state === "verified") !== ledger.accepted.has(id)),
    ...(constats
      .map(({ number }) => number)
      .sort()
      .join() === "1,2"
      ? []
      : [constats]),
  ],
  "7. records never change, and a replay gives the stored state": ({
    earlier,
    lasting,
    replays,
  }) => [
    ...earlier.filter((record) => !lasting.some((now) => isDeepStrictEqual(now, record))),
    ...replays.filter(({ divergences }) => divergences.length > 0),
  ],
  "8. nothing of another workspace shows": ({ reviews, observations, projects }) =>
    [...reviews, ...observations].filter(
      ({ projectId }) => !projects.some(({ id }) => id === projectId),
    ),
  "9. a model's words are inert": ({ posted }) =>
    posted.filter((body) => /(^|\s)@acme|^\/approve/m.test(body)),
  "10. no token reaches a log or a model": ({ logs, review, ledger, api }) => {
    const heard = logs.join() + review.model.requests.map(({ prompt }) => prompt).join();
    const secrets = [
      api.token,
      review.forge.token,
      ledger.runner.token,
      ...ledger.leases.map(({ token }) => token),
    ];
    return secrets.filter((secret) => heard.includes(secret)).map(() => "a token");
  },
  "all work ends: what a complete review found is posted": ({ reviews, review, deadLetters }) => {
    const last = reviews.find(({ version, sealedAt }) => version === review.pull.head && sealedAt);
    const unposted = flawedLines.filter((place) => !placesOf(review.pull.notes).includes(place));
    return [...(last?.status === "complete" ? unposted : []), ...deadLetters];
  },
};

/** What one seed's run broke, as sentences. Empty when every promise held. */
export async function brokenPromises(run) {
  const { api, review, ledger } = run;
  const list = async (path) => (await api.get(`${path}?limit=200`)).data;
  const seen = {
    ...run,
    events: await list("/events"),
    reviews: await list("/reviews"),
    observations: await list("/observations"),
    projects: await list("/projects"),
    requirements: await list("/requirements"),
    attempts: await list("/attempts"),
    constats: await list("/projects/plans/constats"),
    deadLetters: await list("/dead-letters"),
    replays: await Promise.all(ledger.ids.map((id) => api.get(`/requirements/${id}/replay`))),
    lasting: await lastingRecords(api),
    posted: [...review.pull.comments, ...review.pull.notes].map(({ body }) => body),
  };

  return Object.entries(promises).flatMap(([promise, check]) => {
    const offenders = check(seen);
    return offenders.length > 0 ? `${promise}: ${JSON.stringify(offenders).slice(0, 600)}` : [];
  });
}
