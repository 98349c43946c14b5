import { patchLines } from "../forge/git.ts";
import { paged, refuse } from "../forge/http.ts";
import { nextId } from "../forge/repository.ts";
import * as view from "./views.ts";

const found = (thing) => thing ?? refuse(404, "Not Found");

function checkBody(body) {
  if (typeof body !== "string" || body.trim() === "") refuse(422, "Body cannot be blank");
  if (body.length > 65_536) refuse(422, "Body is too long (maximum is 65536 characters)");
  return body;
}

/** Both ends of a note must be in one hunk of the diff. One that is not fails the whole review. */
function anchored(files, { path, line, side = "RIGHT", start_line, start_side = side, body }) {
  const file = files.find((one) => one.path === path && view.showsPatch(one));
  const sideOf = (name) => (name === "LEFT" ? "old" : "new");
  const at = (name, number) =>
    patchLines(file?.patch ?? "").find((one) => one[sideOf(name)] === number);

  const end = at(side, line);
  const start = start_line === undefined ? end : start_line < line && at(start_side, start_line);
  if (!end || start?.hunk !== end.hunk) {
    refuse(422, "Unprocessable Entity", { errors: ["Line could not be resolved"] });
  }
  return { path, line, startLine: start_line, side: sideOf(side), body: checkBody(body) };
}

function listed(context, work) {
  const { state = "open", sort, since = "", head } = context.req.query();
  return work
    .filter((one) => state === "all" || (state === "open") === (one.state === "open"))
    .filter((one) => Date.parse(one.updatedAt) >= (Date.parse(since) || 0))
    .filter((one) => !head || (!one.fork && one.branch === head.split(":")[1]))
    .toSorted((a, b) =>
      sort === "updated" ? b.updatedAt.localeCompare(a.updatedAt) : b.number - a.number,
    );
}

/** `route(method, path, permission, handle)` gives `handle` the context, repository and caller. */
export function workRoutes(route) {
  const pullIn = (context, repo) => found(repo.pull(context.req.param("number")));
  const workIn = (context, repo) =>
    repo.issue(context.req.param("number")) ?? pullIn(context, repo);
  const page = (context, repo, rows, show) =>
    paged(context, rows, { wrap: (some) => some.map((row) => show(repo, row)) });

  route("GET", "/pulls", "pull_requests", (context, repo) => {
    const pulls = repo.work.filter((one) => one.head);
    return page(context, repo, listed(context, pulls), view.listedPull);
  });
  route("GET", "/issues", "issues", (context, repo) =>
    page(context, repo, listed(context, repo.work), view.issue),
  );
  route("GET", "/pulls/:number", "pull_requests", (context, repo) =>
    context.json(view.pull(repo, pullIn(context, repo))),
  );
  route("GET", "/issues/:number", "issues", (context, repo) =>
    context.json(view.issue(repo, workIn(context, repo))),
  );
  route("GET", "/pulls/:number/files", "pull_requests", (context, repo) => {
    const { base, head } = pullIn(context, repo);
    return paged(context, repo.bare.diff(base, head).slice(0, 3000).map(view.file));
  });
  route("GET", "/pulls/:number/commits", "pull_requests", (context, repo) => {
    const { base, head } = pullIn(context, repo);
    return paged(context, repo.bare.log(`${base}..${head}`).slice(0, 250).map(view.commit));
  });
  route("GET", "/pulls/:number/reviews", "pull_requests", (context, repo) =>
    page(context, repo, pullIn(context, repo).reviews, view.review),
  );
  route("GET", "/pulls/:number/comments", "pull_requests", (context, repo) =>
    page(context, repo, pullIn(context, repo).notes, view.comment),
  );
  route("GET", "/issues/:number/comments", "pull_requests", (context, repo) =>
    page(context, repo, workIn(context, repo).comments, view.comment),
  );

  route("POST", "/issues/:number/comments", "pull_requests", async (context, repo, author) => {
    const work = workIn(context, repo);
    const comment = work.add({ body: checkBody((await context.req.json()).body), author });
    repo.announce("commented", { work, comment });
    return context.json(view.comment(repo, comment), 201);
  });

  route(
    "POST",
    "/pulls/:number/comments/:id/replies",
    "pull_requests",
    async (context, repo, author) => {
      const work = pullIn(context, repo);
      const first = found(work.notes.find(({ id }) => id === Number(context.req.param("id"))));
      if (first.thread !== first.id) refuse(422, "Replies to replies are not supported");
      const { id: _id, createdAt: _createdAt, ...place } = first;
      const comment = work.add({
        ...place,
        body: checkBody((await context.req.json()).body),
        author,
      });
      repo.announce("commented", { work, comment });
      return context.json(view.comment(repo, comment), 201);
    },
  );

  for (const [folder, list] of Object.entries({ issues: "comments", pulls: "notes" })) {
    route("PATCH", `/${folder}/comments/:id`, "pull_requests", async (context, repo) => {
      const all = repo.work.flatMap((one) => one[list]);
      const comment = found(all.find(({ id }) => id === Number(context.req.param("id"))));
      comment.body = checkBody((await context.req.json()).body);
      comment.edits = (comment.edits ?? 0) + 1;
      return context.json(view.comment(repo, comment));
    });
  }

  route("POST", "/pulls/:number/reviews", "pull_requests", async (context, repo, author) => {
    const work = pullIn(context, repo);
    const { commit_id: commit, event, body, comments } = await context.req.json();
    if (event !== "COMMENT") refuse(422, "This server takes only COMMENT reviews");
    if (!repo.bare.resolve(commit)) refuse(422, "The commit is not part of the pull request");
    checkBody(body);

    const notes = comments.map((one) => anchored(repo.bare.diff(work.base, commit), one));
    const review = { id: nextId(), verdict: "commented", body, author, commit, at: repo.tick() };
    work.reviews.push(review);
    repo.announce("reviewed", { work, review });
    for (const note of notes) {
      repo.announce("commented", {
        work,
        comment: work.add({ ...note, commit, author, reviewId: review.id }),
      });
    }
    return context.json(view.review(repo, review));
  });

  route("POST", "/pulls", "pull_requests", async (context, repo, author) => {
    const { head: branch, base: baseBranch, title, body } = await context.req.json();
    if (!repo.bare.tip(branch) || !repo.bare.tip(baseBranch)) refuse(422, "Validation Failed");
    if (repo.work.some((one) => one.branch === branch && one.state === "open")) {
      refuse(422, "Validation Failed", { errors: [{ message: "A pull request already exists" }] });
    }
    const work = repo.addPull({ branch, baseBranch, title, body, author });
    repo.announce("opened", { work });
    return context.json(view.pull(repo, work), 201);
  });

  route("PUT", "/pulls/:number/merge", "contents", async (context, repo, merger) => {
    const work = pullIn(context, repo);
    const { sha, merge_method: method = "merge" } = await context.req.json();
    if (sha !== work.head) refuse(409, "Head branch was modified. Review and try the merge again.");
    const fits = repo.bare.combine(repo.bare.tip(work.baseBranch), sha, "squash");
    if (work.state !== "open" || !fits) refuse(405, "Pull Request is not mergeable");

    work.merge(method, merger);
    return context.json({ sha: work.mergeCommit, merged: true, message: "Merged" });
  });
}
