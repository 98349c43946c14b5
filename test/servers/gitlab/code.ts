import { refuse } from "../forge/http.ts";
import { nextId } from "../forge/repository.ts";
import * as view from "./views.ts";
import { page } from "./work.ts";

const commitIn = (repo, ref) => repo.bare.resolve(ref) ?? refuse(404, "404 Commit Not Found");

/** Routes for commits, files and CI. `offer(bytes)` gives a link on the storage host. */
export function codeRoutes(route, offer) {
  const show = (context, repo, sha) => context.json(view.commit(repo.bare.log("-1", sha)[0]));
  const byId = (context, rows) =>
    rows.find(({ id }) => id === Number(context.req.param("id"))) ?? refuse(404, "404 Not found");

  route("GET", "/repository/commits/:ref", (context, repo) =>
    show(context, repo, commitIn(repo, context.req.param("ref"))),
  );
  route("GET", "/repository/commits/:ref/diff", (context, repo) => {
    const sha = commitIn(repo, context.req.param("ref"));
    return page(context, repo.bare.diff(`${sha}^`, sha).map(view.diff));
  });
  route("GET", "/repository/merge_base", (context, repo) => {
    const ends = context.req.queries("refs[]").map((ref) => commitIn(repo, ref));
    return show(context, repo, repo.bare.mergeBase(...ends));
  });
  route("GET", "/repository/compare", (context, repo) => {
    const ends = ["from", "to"].map((end) => commitIn(repo, context.req.query(end)));
    return context.json({ diffs: repo.bare.diff(...ends).map(view.diff), compare_timeout: false });
  });
  route("GET", "/repository/files/:path/raw", (context, repo) => {
    const bytes = repo.bare.file(
      commitIn(repo, context.req.query("ref")),
      context.req.param("path"),
    );
    return new Response(bytes ?? refuse(404, "404 File Not Found"));
  });
  route("GET", "/repository/tree", (context, repo) => {
    const { ref, path, recursive } = context.req.query();
    const name = `${commitIn(repo, ref)}:${path ?? ""}`;
    const entries = repo.bare.tree(name, ...(recursive ? ["-r", "-t"] : []));
    const fromTop = entries.map((one) => ({
      ...one,
      path: path ? `${path}/${one.path}` : one.path,
    }));
    return page(context, fromTop);
  });
  route("GET", "/repository/archive.tar.gz", (context, repo) => {
    const sha = commitIn(repo, context.req.query("sha"));
    return new Response(repo.bare.archive(sha, `${repo.path.split("/").at(-1)}-${sha}`));
  });

  route("GET", "/repository/commits/:ref/statuses", (context, repo) => {
    const checks = repo.checks.filter(({ sha }) => sha === context.req.param("ref"));
    return page(
      context,
      checks.map((one) => view.status(repo, one)),
    );
  });
  // As Ci::CreateCommitStatusService does: join the newest matching pipeline, or make one.
  route("POST", "/statuses/:sha", async (context, repo) => {
    const { name, state, description, target_url, ref, pipeline_id } = await context.req.json();
    if (!["pending", "running", "success", "failed", "canceled"].includes(state)) {
      refuse(400, "state does not have a valid value");
    }
    const sha = commitIn(repo, context.req.param("sha"));
    let run = repo.runs.findLast(
      (one) =>
        one.sha === sha &&
        (!ref || view.refOf(repo, one) === ref) &&
        (!pipeline_id || one.id === pipeline_id),
    );
    if (!run && pipeline_id) refuse(404, "404 Pipeline for pipeline_id, sha and ref Not Found");
    if (!run) {
      run = { id: nextId(), sha, ref, source: "external", artifacts: [], updatedAt: repo.tick() };
      repo.runs.push(run);
    }

    const earlier = repo.checks.find((one) => one.run === run && one.name === name);
    const was = earlier && view.statusOf(earlier);
    if (["pending", "running"].includes(state) && (was === state || was === "running")) {
      refuse(400, `Cannot transition status via :enqueue from :${was}`);
    }
    const conclusion = { success: "success", failed: "failure", canceled: "cancelled" }[state];
    const facts = { run, queued: state === "pending", title: description, url: target_url };
    repo.check(sha, name, conclusion ?? null, facts);
    return context.json({ name }, 201);
  });

  route("GET", "/pipelines", (context, repo) => {
    const runs = repo.runs.filter(({ sha }) => sha === context.req.query("sha")).toReversed();
    const shown = runs.map((one) => view.pipeline(repo, one));
    return page(context, shown);
  });
  // Each artifact is shown as a job of its own, beside one job that left none.
  route("GET", "/pipelines/:id/jobs", (context, repo) => {
    const jobs = byId(context, repo.runs).artifacts.map(({ id, name, bytes }) => {
      return { id, name, artifacts_file: { filename: "artifacts.zip", size: bytes.length } };
    });
    return page(context, [...jobs, { id: 1, name: "lint" }]);
  });
  route("GET", "/jobs/:id/artifacts", (context, repo) => {
    const all = repo.runs.flatMap((run) => run.artifacts);
    const { expired, bytes } = byId(context, all);
    return expired ? refuse(404, "404 Not found") : context.redirect(offer(bytes));
  });
}
