import { paged, refuse } from "../forge/http.ts";
import { people } from "../forge/repository.ts";
import * as view from "./views.ts";

const commitIn = (repo, ref) =>
  repo.bare.resolve(ref) ?? refuse(404, `No commit found for the ref ${ref}`);

/** Routes for commits, files and CI. `offer(bytes)` gives a link on the storage host. */
export function codeRoutes(route, offer, appId) {
  route("GET", "/commits/:ref", "contents", (context, { bare }) => {
    const sha = bare.resolve(context.req.param("ref")) ?? refuse(422, "No commit found for SHA");
    const parent = bare.resolve(`${sha}^`);
    const files = parent ? bare.diff(parent, sha).slice(0, 300).map(view.file) : [];
    return context.json({ ...view.commit(bare.log("-1", sha)[0]), files });
  });

  route("GET", "/compare/:range", "contents", (context, repo) => {
    const ends = context.req.param("range").split("...");
    const [base, head] = ends.map((ref) => commitIn(repo, ref));
    const fork = repo.bare.mergeBase(base, head);
    const apart = { [head]: "behind", [base]: "ahead" }[fork] ?? "diverged";
    const firstPage = (context.req.query("page") ?? "1") === "1";
    return context.json({
      status: base === head ? "identical" : apart,
      merge_base_commit: view.commit(repo.bare.log("-1", fork)[0]),
      ...(firstPage && { files: repo.bare.diff(base, head).slice(0, 300).map(view.file) }),
    });
  });

  route("GET", "/contents/:path{.+}", "contents", (context, repo) => {
    const sha = commitIn(repo, context.req.query("ref"));
    if (!context.req.header("accept").includes(".raw")) {
      const listing = repo.bare.git("ls-tree", "--name-only", sha, `${context.req.param("path")}/`);
      const paths = (listing || refuse(404, "Not Found")).split("\n");
      return context.json(paths.map((path) => ({ path, type: "file" })));
    }
    return new Response(repo.bare.file(sha, context.req.param("path")) ?? refuse(404, "Not Found"));
  });

  route("GET", "/git/trees/:ref", "contents", (context, repo) => {
    const sha = context.req.param("ref");
    const recursive = context.req.query("recursive") !== undefined;
    const entries = recursive
      ? repo.bare.tree(commitIn(repo, sha), "-r", "-t")
      : repo.bare.tree(sha);
    const tree = entries.map(({ id, ...entry }) => ({ ...entry, sha: id }));
    // GitHub's own limit is 100,000 entries.
    return context.json({ sha, truncated: tree.length > 1000, tree: tree.slice(0, 1000) });
  });

  route("GET", "/tarball/:ref", "contents", (context, repo) => {
    const sha = commitIn(repo, context.req.param("ref"));
    const top = `${repo.path.replace("/", "-")}-${sha.slice(0, 7)}`;
    return context.redirect(offer(repo.bare.archive(sha, top)));
  });

  const checksOf = (context, repo, kind) =>
    repo.checks.filter((one) => one.sha === context.req.param("ref") && one.kind === kind);
  const wrapped = (context, key, rows) =>
    paged(context, rows, { wrap: (page) => ({ total_count: rows.length, [key]: page }) });

  route("GET", "/commits/:ref/check-runs", "checks", (context, repo) => {
    const { check_name: name, app_id: app } = context.req.query();
    const runs = checksOf(context, repo, "run")
      .filter((one) => (!name || one.name === name) && (!app || one.appId === Number(app)))
      .map((one) => view.checkRun(repo, one));
    return wrapped(context, "check_runs", runs);
  });
  route("GET", "/commits/:ref/status", "statuses", (context, repo) =>
    wrapped(context, "statuses", checksOf(context, repo, "status").map(view.status)),
  );

  route("POST", "/statuses/:sha", "statuses", async (context, repo) => {
    const { context: name, state, description: title, target_url: url } = await context.req.json();
    if (title.length > 140) refuse(422, "description is too long (maximum is 140 characters)");
    const sha = commitIn(repo, context.req.param("sha"));
    repo.check(sha, name, state === "pending" ? null : state, { kind: "status", title, url });
    return context.json(view.status(repo.checks.find((one) => one.name === name)), 201);
  });

  async function putCheckRun(context, repo, caller, existing) {
    if (caller !== people.app) refuse(403, "You must authenticate via a GitHub App.");
    const { head_sha, name, conclusion, output, details_url: url } = await context.req.json();
    const sha = existing?.sha ?? commitIn(repo, head_sha);
    const earlier = repo.checks.find((one) => one.sha === sha && one.name === name);
    if (!existing && earlier && (conclusion || !earlier.conclusion)) {
      refuse(422, "GitHub would add a needless run of this name; this server refuses to");
    }
    // An update cannot take a conclusion away.
    const facts = { appId, title: output.title, text: output.summary, url };
    repo.check(sha, name, conclusion ?? existing?.conclusion ?? null, facts);
    const check = repo.checks.find((one) => one.sha === sha && one.name === name);
    return context.json(view.checkRun(repo, check), existing ? 200 : 201);
  }
  const byId = (context, rows) =>
    rows.find(({ id }) => id === Number(context.req.param("id"))) ?? refuse(404, "Not Found");
  route("POST", "/check-runs", "checks", putCheckRun);
  route("PATCH", "/check-runs/:id", "checks", (context, repo, caller) =>
    putCheckRun(context, repo, caller, byId(context, repo.checks)),
  );

  route("GET", "/actions/runs", "actions", (context, repo) => {
    const runs = repo.runs.filter(({ sha }) => sha === context.req.query("head_sha")).toReversed();
    const shown = runs.map((one) => view.workflowRun(repo, one));
    return wrapped(context, "workflow_runs", shown);
  });
  route("GET", "/actions/runs/:id/artifacts", "actions", (context, repo) => {
    const shown = byId(context, repo.runs).artifacts.map(({ id, name, bytes, expired }) => {
      return { id, name, size_in_bytes: bytes.length, expired };
    });
    return wrapped(context, "artifacts", shown);
  });
  route("GET", "/actions/artifacts/:id/zip", "actions", (context, repo) => {
    const all = repo.runs.flatMap((run) => run.artifacts);
    const { expired, bytes } = byId(context, all);
    return expired ? refuse(410, "Artifact has expired") : context.redirect(offer(bytes));
  });
  route("GET", "/actions/secrets", "secrets", (context, repo) => {
    const names = repo.secrets.map((name) => ({ name }));
    return wrapped(context, "secrets", names);
  });
  route("GET", "/actions/organization-secrets", "secrets", (context) =>
    wrapped(context, "secrets", []),
  );
}
