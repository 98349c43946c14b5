import { isDeepStrictEqual } from "node:util";
import { patchLines } from "../forge/git.ts";
import { paged, refuse } from "../forge/http.ts";
import * as view from "./views.ts";

const found = (thing) => thing ?? refuse(404, "404 Not found");
export const page = (context, rows) => paged(context, rows, { usual: 20 });

/** A position needs the diff's three commits, both paths, and every number that its line has. */
function anchored(repo, work, position) {
  const { base_sha, start_sha, head_sha, old_path, new_path, old_line, new_line } = position;
  const files = repo.bare.diff(work.base, work.head);
  const file = files.find((one) => one.path === new_path && one.oldPath === old_path);
  const fits = (line) => line.old === (old_line ?? null) && line.new === (new_line ?? null);
  const current = isDeepStrictEqual({ base_sha, start_sha, head_sha }, view.diffRefs(repo, work));
  if (position.position_type !== "text" || !current || !patchLines(file?.patch ?? "").some(fits)) {
    refuse(400, '400 Bad request - Note {:line_code=>["must be a valid line code"]}');
  }
  const side = new_line ? "new" : "old";
  return { path: new_path, line: new_line ?? old_line, side, commit: head_sha, position };
}

/** A line that starts with a slash, outside a code block, is a command that GitLab would run. */
function checkBody(body) {
  if (!body?.trim()) refuse(400, "body is missing");
  const prose = body.replaceAll(/^(`{3,})[^`\n]*\n[\s\S]*?^\1`*$/gm, "");
  if (/^\/[a-z]/m.test(prose)) refuse(400, "This server refuses a note that holds a quick action");
  return body;
}

function sharedRoutes(route, folder, kind) {
  const workIn = (context, repo) => found(repo[kind](context.req.param("iid")));
  const notesOf = (work) => [...work.comments, ...work.notes].toSorted((a, b) => a.id - b.id);

  route("GET", folder, (context, repo) => {
    const { state, updated_after = "", source_branch } = context.req.query();
    const listed = repo.work
      .filter((one) => repo[kind](one.number) && (state !== "opened" || one.state === "open"))
      .filter((one) => Date.parse(one.updatedAt) >= (Date.parse(updated_after) || 0))
      .filter((one) => !source_branch || one.branch === source_branch)
      .toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt))
      .map((one) => view.listedWork(repo, one));
    return page(context, listed);
  });
  route("GET", `${folder}/:iid`, (context, repo) =>
    context.json(view.work(repo, workIn(context, repo))),
  );
  route("GET", `${folder}/:iid/discussions`, (context, repo) => {
    const threads = Map.groupBy(notesOf(workIn(context, repo)), view.discussionId);
    const discussions = [...threads].map(([id, notes]) => ({ id, notes: notes.map(view.note) }));
    return page(context, discussions);
  });
  route("POST", `${folder}/:iid/notes`, async (context, repo, author) => {
    const work = workIn(context, repo);
    const comment = work.add({ body: checkBody((await context.req.json()).body), author });
    repo.announce("commented", { work, comment });
    return context.json(view.note(comment), 201);
  });
  route("POST", `${folder}/:iid/discussions/:id/notes`, async (context, repo, author) => {
    const work = workIn(context, repo);
    const first = notesOf(work).find((one) => view.discussionId(one) === context.req.param("id"));
    const { id: _id, createdAt: _createdAt, ...place } = found(first);
    const comment = work.add({
      ...place,
      body: checkBody((await context.req.json()).body),
      author,
    });
    repo.announce("commented", { work, comment });
    return context.json(view.note(comment), 201);
  });
  route("PUT", `${folder}/:iid/notes/:id`, async (context, repo) => {
    const notes = notesOf(workIn(context, repo));
    const note = found(notes.find(({ id }) => id === Number(context.req.param("id"))));
    note.body = checkBody((await context.req.json()).body);
    note.edits = (note.edits ?? 0) + 1;
    return context.json(view.note(note));
  });
}

/** `route(method, path, handle)` gives `handle` the context, the repository and the caller. */
export function workRoutes(route) {
  const pullIn = (context, repo) => found(repo.pull(context.req.param("iid")));
  sharedRoutes(route, "/merge_requests", "pull");
  sharedRoutes(route, "/issues", "issue");

  route("GET", "/merge_requests/:iid/diffs", (context, repo) => {
    const { base, head, preparing } = pullIn(context, repo);
    return page(context, preparing ? [] : repo.bare.diff(base, head).slice(0, 1000).map(view.diff));
  });
  route("GET", "/merge_requests/:iid/commits", (context, repo) => {
    const { base, head } = pullIn(context, repo);
    return page(context, repo.bare.log(`${base}..${head}`).toReversed().map(view.commit));
  });
  route("GET", "/merge_requests/:iid/approvals", (context, repo) => {
    const approvals = pullIn(context, repo).reviews.filter(({ verdict }) => verdict === "approved");
    return context.json({
      approved_by: approvals.map(({ author }) => ({ user: view.user(author) })),
    });
  });

  route("POST", "/merge_requests/:iid/discussions", async (context, repo, author) => {
    const work = pullIn(context, repo);
    const { body, position } = await context.req.json();
    const comment = work.add({ ...anchored(repo, work, position), body: checkBody(body), author });
    repo.announce("commented", { work, comment });
    return context.json({ id: view.discussionId(comment), notes: [view.note(comment)] }, 201);
  });

  route("POST", "/merge_requests", async (context, repo, author) => {
    const { source_branch: branch, target_branch, title, description } = await context.req.json();
    if (repo.work.some((one) => one.branch === branch && one.state === "open")) {
      refuse(409, ["Another open merge request already exists for this source branch"]);
    }
    const work = repo.addPull({
      branch,
      baseBranch: target_branch,
      title,
      body: description,
      author,
    });
    repo.announce("opened", { work });
    return context.json(view.work(repo, { ...work, preparing: true }), 201);
  });

  route("PUT", "/merge_requests/:iid/merge", async (context, repo, merger) => {
    const work = pullIn(context, repo);
    const { sha, squash } = await context.req.json();
    if (work.state !== "open") refuse(405, "405 Method Not Allowed");
    if (sha !== work.head) refuse(409, "SHA does not match HEAD of source branch");
    work.merge(squash ? "squash" : "merge", merger);
    return context.json(view.work(repo, work));
  });
}
