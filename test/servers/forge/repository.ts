import { bareRepository } from "./git.ts";

let lastId = 1000;
export const nextId = () => ++lastId;

const person = (id, login, access, bot = false) => ({ id, login, access, bot });

/** The accounts of every test forge. `assay` owns the token. */
export const people = {
  author: person(11, "author", "write"),
  reviewer: person(12, "reviewer", "write"),
  stranger: person(13, "stranger", "none"),
  assay: person(14, "assay", "write"),
  otherBot: person(15, "other[bot]", "none", true),
  /** May write, and GitHub does not show that they belong to the organisation. */
  privateMember: { ...person(17, "private-member", "write"), concealed: true },
  app: person(16, "assay-app[bot]", "none", true),
};

/**
 * A repository's state, whichever forge shows it. Each change calls `announce(what, facts)`, which
 * sends that forge's webhook, and resolves when it has been answered.
 */
export function createForgeRepository(path, files, announce) {
  const bare = bareRepository();
  bare.commit("main", files, { message: "Start" });

  // Forges keep whole seconds. Each change gets one of its own, so that their order is plain.
  let clock = 0;
  const tick = () => {
    clock = Math.max(clock + 1000, Math.floor(Date.now() / 1000) * 1000);
    return new Date(clock).toISOString().replace(".000", "");
  };

  const repo = {
    id: nextId(),
    path,
    formerPaths: [],
    bare,
    /** What to clone and push to. */
    remote: bare.folder,
    work: [],
    checks: [],
    runs: [],
    hooks: [],
    secrets: [],
    /** Set it to lose every webhook. */
    silent: false,
    tick,
    /** Commits to a branch, with no webhook. See `bareRepository` for the forms of `files`. */
    commit: bare.commit,
    pull: (number) => repo.work.find((one) => one.number === Number(number) && one.head),
    issue: (number) => repo.work.find((one) => one.number === Number(number) && !one.head),

    /** Opens a pull request with these `files`, or from a `branch` that is there already. */
    async openPull({ files, message, ...facts } = {}) {
      const branch = facts.branch ?? `change-${repo.work.length + 1}`;
      if (files) bare.commit(branch, files, { message, from: facts.baseBranch });
      const pull = repo.addPull({ ...facts, branch });
      await announce("opened", { work: pull });
      return pull;
    },
    addPull({ branch, baseBranch = "main", ...facts }) {
      const commits = { head: bare.tip(branch), base: bare.tip(baseBranch) };
      return addWork({ branch, baseBranch, draft: false, fork: false, ...commits, ...facts });
    },
    async openIssue(facts = {}) {
      const issue = addWork(facts);
      await announce("opened", { work: issue });
      return issue;
    },
    /** Announces what was pushed to `remote` with real git. Every API request does so too. */
    noticePushes: () =>
      Promise.all(
        repo.work
          .filter((one) => one.head && one.state === "open" && bare.tip(one.branch) !== one.head)
          .map((pull) => {
            const before = pull.head;
            const commits = {
              head: bare.tip(pull.branch) ?? before,
              base: bare.tip(pull.baseBranch),
            };
            return commits.head === before ? null : pull.change("pushed", commits, { before });
          }),
      ),
    /**
     * Adds or moves on a check. Its `conclusion` is in GitHub's words, or null while it runs.
     * `facts` may name its `run`, and on GitLab `allowFailure`.
     */
    check(sha, name, conclusion = "success", facts = {}) {
      const same = (one) =>
        one.sha === sha && one.name === name && (facts.run ?? one.run) === one.run;
      const check = repo.checks.findLast(same) ?? { id: nextId(), sha, name, kind: "run" };
      if (!repo.checks.includes(check)) repo.checks.push(check);
      Object.assign(check, { conclusion, updatedAt: tick() }, facts);
      return announce("check", { check });
    },
    /**
     * A CI run with one job of its name. `artifacts` is `{name: bytes}`, served as given. An earlier
     * run and its job stay listed. `facts` may be GitHub's `event`, or GitLab's `ref` and `source`.
     */
    async run(sha, options = {}) {
      const { name = "ci", conclusion = "success", artifacts = {}, job = true, ...facts } = options;
      const stored = Object.entries(artifacts).map(([name, bytes]) => {
        return { id: nextId(), name, bytes: Buffer.from(bytes), expired: false };
      });
      const run = { id: nextId(), sha, name, conclusion, artifacts: stored, updatedAt: tick() };
      repo.runs.push(Object.assign(run, facts));
      if (job) await repo.check(sha, name, conclusion, { run });
      await announce("run", { run });
      return run;
    },
    rename(newPath) {
      repo.formerPaths.push(repo.path);
      repo.path = newPath;
      return announce("renamed", {});
    },
    announce,
  };

  function addWork(facts) {
    const work = {
      id: nextId(),
      number: repo.work.length + 1,
      title: "Improve the checkout",
      body: "Explains what changes, why it is needed, and how it was tested.",
      author: people.author,
      state: "open",
      labels: [],
      /** On the work as a whole. */
      comments: [],
      /** On lines: `{path, line, startLine, side: "old" | "new", commit, body, author}`. */
      notes: [],
      reviews: [],
      updatedAt: tick(),
      ...facts,

      change(what, changes = {}, more = {}) {
        const previous = { ...work };
        Object.assign(work, changes, { updatedAt: tick() });
        return announce(what, { work, previous, ...more });
      },
      /** Pushes a commit. With `{amend: true}` it replaces the last one. */
      async push(files, options) {
        bare.commit(work.branch, files, options);
        await repo.noticePushes();
        return work.head;
      },
      async rebase() {
        bare.move(work.branch, bare.combine(bare.tip(work.baseBranch), work.head, "rebase"));
        await repo.noticePushes();
        return work.head;
      },
      edit: (changes) => work.change("edited", changes),
      ready: () => work.change("ready", { draft: false }),
      close: () => work.change("closed", { state: "closed" }),
      reopen: () => work.change("reopened", { state: "open" }),
      /** By "merge", "squash" or "rebase". */
      merge(method = "merge", merger = people.reviewer) {
        const mergeCommit = bare.combine(bare.tip(work.baseBranch), work.head, method);
        bare.move(work.baseBranch, mergeCommit);
        return work.change("merged", { state: "merged", mergeCommit, merger });
      },
      /** Stores a comment, or with a `path` a note, and sends no webhook. */
      add(facts) {
        const id = nextId();
        const comment = { id, thread: id, author: people.reviewer, createdAt: tick(), ...facts };
        (comment.path ? work.notes : work.comments).push(comment);
        work.updatedAt = comment.createdAt;
        return comment;
      },
      comment: (body, author = people.reviewer) =>
        announce("commented", { work, comment: work.add({ body, author }) }),
      reply(note, body, author = people.author) {
        const { id: _id, createdAt: _createdAt, ...place } = note;
        return announce("commented", { work, comment: work.add({ ...place, body, author }) });
      },
      resolve(note, resolved = true, by = people.author) {
        note.resolved = resolved;
        return work.change("thread", {}, { note, by });
      },
      /** The `verdict` is "approved", "changes_requested" or "commented". */
      review(verdict, body = "", author = people.reviewer) {
        const review = { id: nextId(), verdict, body, author, commit: work.head, at: tick() };
        work.reviews.push(review);
        return work.change("reviewed", {}, { review });
      },
    };
    repo.work.push(work);
    return work;
  }

  return repo;
}

/** Posts a webhook, keeps it in `log`, and gives the reply. A server that is down gives status 0. */
export async function postWebhook(log, url, { headers, body }) {
  const resend = async () => {
    const response = await fetch(url, { method: "POST", headers, body }).catch(() => null);
    const text = (await response?.text().catch(() => "")) ?? "";
    return { status: response?.status ?? 0, body: text.startsWith("{") ? JSON.parse(text) : text };
  };
  const delivery = { headers, body, resend };
  log.push(delivery);
  delivery.reply = await resend();
  return delivery.reply;
}
