import { isDeepStrictEqual } from "node:util";
import { stoppedTheServer } from "../../adapters/platform/crashes.ts";
import { placesOf } from "../support/flawed.ts";
import { listAll } from "./client.ts";
import { isAnswer, isOwn, notesOn, notesOwed } from "./pull-strand.ts";
import { shownPromises, wasReviewedWhole } from "./shown.ts";
import { plantedCredential } from "./versions.ts";

const doubles = (values) => values.filter((value, index) => values.indexOf(value) !== index);

/** The records that never change, as they stand now. */
export async function lastingRecords(api) {
  const list = (path) => listAll(api, path);
  const events = (await list("/events")).map(
    ({ status, reason, explanation, reviewId, ...event }) => event,
  );
  const others = ["/observations", "/projects/plans/constats", "/projects/shop/constats"].map(list);
  return [...events, ...(await Promise.all(others)).flat()];
}

function quotesAreInTheSource({ observations, story }) {
  const files = new Map();
  const linesOf = (name) => {
    if (!files.has(name)) files.set(name, story.repo.bare.file(...name.split(":")).toString());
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

/** For each place where commands were given, how many more answers it has than commands. */
function spareAnswers({ pull, commands }) {
  const spare = new Map();
  const add = (place, by) => spare.set(place, (spare.get(place) ?? 0) + by);
  for (const { thread } of commands) add(thread, -1);
  // An answer on the work as a whole links to its command.
  for (const { path, thread, body } of [...pull.comments, ...pull.notes].filter(isAnswer)) {
    add(path ? thread : Number(/#comment-(\d+)/.exec(body)?.[1]), 1);
  }
  return [...spare].map(([thread, more]) => ({ thread, more }));
}

/** Two actions may rightly say the same, so statuses are counted against the actions that were sent. */
function spareStatuses({ statuses, actions }) {
  const keys = { "assay/evidence": "gate/", "assay/review": "review-check/" };
  return [...Map.groupBy(statuses, ({ name, head }) => `${name} ${head}`).values()].filter(
    (all) => {
      const [{ name, head }] = all;
      const sent = actions.filter(
        ({ key, sends }) => sends > 0 && key.startsWith(keys[name]) && key.includes(head),
      );
      return all.length > sent.length;
    },
  );
}

function requestsSince(moment, { forge, model }) {
  return [
    ...forge.requests
      .filter(({ at }) => at > moment)
      .map(({ method, path }) => `${method} ${path}`),
    ...model.requests.filter(({ endedAt }) => endedAt > moment).map(() => "a model call"),
  ];
}

function whereItStands({ story, statuses, requirements, releases, reviews, actions, events }) {
  const fields = (rows, ...names) => rows.map((row) => names.map((name) => row[name]).join(" "));
  const { head, state } = story.pull;
  return {
    pull: `${head} ${state}`,
    requirements: fields(requirements, "state"),
    releases: fields(releases, "state", "head"),
    statuses: fields(
      statuses.filter((one) => one.head === head),
      "state",
      "title",
    ),
    reviews: fields(reviews, "version", "status", "stopReason"),
    actions: fields(
      actions.filter(({ settledAt }) => !settledAt),
      "type",
      "status",
      "reason",
    ),
    events: fields(
      events.filter(({ status }) => status === "waiting"),
      "name",
    ),
  };
}

/** Each promise of `docs/guarantees.md`, as the list of what breaks it. */
export const promises = {
  "the story could be played": ({ errors }) => errors,
  "1. what was acknowledged takes effect once": ({ events, story, ledger, ...seen }) => {
    // A poll may tell of a change again. The item then logs it, and withholds it as known.
    const names = { opened: "opened", synchronize: "pushed" };
    const changeOf = ({ name, data }) => `${name} ${data?.head}`;
    const changes = events.filter(({ name }) => Object.values(names).includes(name));
    const acknowledged = story.acknowledged
      .filter(({ event, payload }) => event === "pull_request" && names[payload.action])
      .map(({ payload }) => `${names[payload.action]} ${payload.pull_request.head.sha}`);

    const leased = ledger.leases.map(({ attemptId }) => attemptId).sort();
    const attempts = seen.attempts.filter(({ requirementId }) =>
      ledger.ids.includes(requirementId),
    );
    return [
      ...acknowledged.filter((name) => !changes.map(changeOf).includes(name)),
      ...doubles(changes.filter(({ status }) => status === "reviewed").map(changeOf)),
      ...(seen.requirements.length === 3 ? [] : [`${seen.requirements.length} requirements`]),
      ...(seen.verdicts.length === story.verdicts.length ? [] : ["a verdict nobody was told of"]),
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
    const said = JSON.stringify([seen.observations, seen.posted, seen.story.model.requests]);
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
  "5. nothing is posted twice": ({ story: { pull } }) => {
    const comments = pull.comments.filter((comment) => isOwn(comment) && !isAnswer(comment));
    return [
      ...doubles(
        comments.map(({ body }) => (body.startsWith("### REQ-") ? "evidence" : "summary")),
      ),
      ...doubles(placesOf(notesOn(pull))),
    ];
  },
  "5. no command is answered twice": ({ story }) =>
    spareAnswers(story).filter(({ more }) => more > 0),
  "5. no status is written twice": spareStatuses,
  "5. only comments and statuses are written": ({ story }) =>
    story.forge.seen(/^(?!GET)(?!.*(comments|reviews|statuses|graphql))/).map(({ path }) => path),
  "6. only a verdict verifies, and constats are numbered without a gap": (seen) => {
    const { requirements, ledger, story } = seen;
    const accepted = story.verdicts.filter(({ decision }) => decision === "accept");
    const numbered = (constats, count) =>
      constats.length === count && constats.every(({ number }) => number >= 1 && number <= count);
    return [
      ...requirements.filter(({ id, state }) =>
        id === story.requirement.id
          ? state === "verified" && accepted.length === 0
          : (state === "verified") !== ledger.accepted.has(id),
      ),
      ...(numbered(seen.plansConstats, 2) ? [] : [seen.plansConstats]),
      ...(numbered(seen.constats, accepted.length)
        ? []
        : [seen.constats.map(({ number }) => number)]),
    ];
  },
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
  "10. no token reaches a log or a model": ({ logs, story, ledger, api }) => {
    const heard = logs.join() + story.model.requests.map(({ prompt }) => prompt).join();
    const secrets = [
      api.token,
      story.forge.token,
      story.reporter.token,
      ledger.runner.token,
      ...ledger.leases.map(({ token }) => token),
    ];
    return secrets.filter((secret) => heard.includes(secret)).map(() => "a token");
  },
  ...shownPromises,
  "12. all work ends": (seen) => [
    ...(seen.ended ? [] : [whereItStands(seen)]),
    ...seen.deadLetters,
  ],
  // One crash is never enough, but a run of evictions counts as a second.
  "12. only what was lost again and again is set aside": ({ story, rates }) =>
    story.setAside.filter(({ error }) => rates.evict === 0 || error !== stoppedTheServer),
  "12. every command is answered": ({ story }) =>
    spareAnswers(story).filter(({ more }) => more < 0),
  "12. what was found is posted": ({ story, reviews }) =>
    wasReviewedWhole({ story, reviews }) ? notesOwed(story) : [],
  "12. nothing is tried again once all has ended": ({ story, restsFrom }) =>
    requestsSince(restsFrom, story),
};

/** What must hold of the workspaces beside the seeds. */
export const neighbourPromises = {
  // A send that the crash cut off is looked for during a minute, and holds up its lane until then.
  "12. another workspace is served meanwhile": ({ answersByRound, crashRound }) =>
    answersByRound.flatMap((answers, round) => {
      const owed = round - (round > crashRound ? 3 : 1);
      return answers < owed ? `${answers} answers in round ${round}` : [];
    }),
  "12. what can never work is given up": ({ doomed, doomedActions, doomedReviews, restsFrom }) => [
    ...doomedReviews.filter(({ endedAt }) => !endedAt).map(({ status }) => `a review ${status}`),
    ...doomedActions.filter(({ settledAt }) => !settledAt),
    ...(doomedActions.some(({ status }) => status === "failed") ? [] : ["no action failed"]),
    ...requestsSince(restsFrom, doomed),
  ],
};

/** A seed's run, with all that the API and the forge show of it at the end. */
export async function recordsOf(run) {
  const { api, story, ledger } = run;
  const list = (path) => listAll(api, path);
  const each = (rows, pathOf) => Promise.all(rows.map((row) => api.get(pathOf(row))));
  const { id } = story.requirement;
  return {
    ...run,
    events: await list("/events"),
    reviews: await list("/reviews"),
    observations: await list("/observations"),
    actions: await list("/actions"),
    projects: await list("/projects"),
    requirements: await list("/requirements"),
    attempts: await list("/attempts"),
    verdicts: await list(`/requirements/${id}/verdicts`),
    releases: await list("/projects/shop/releases"),
    plansConstats: await list("/projects/plans/constats"),
    constats: await each(
      await list("/projects/shop/constats"),
      ({ number }) => `/projects/shop/constats/${number}`,
    ),
    keys: (await api.get("/keys")).keys,
    deadLetters: await list("/dead-letters"),
    replays: await each([id, ...ledger.ids], (one) => `/requirements/${one}/replay`),
    lasting: await lastingRecords(api),
    statuses: story.statuses(),
    posted: [...story.pull.comments, ...story.pull.notes].filter(isOwn).map(({ body }) => body),
  };
}

/** The promises that these records break, as sentences. */
export function broken(checks, seen) {
  return Object.entries(checks).flatMap(([promise, check]) => {
    const offenders = check(seen);
    return offenders.length > 0 ? `${promise}: ${JSON.stringify(offenders).slice(0, 1500)}` : [];
  });
}
