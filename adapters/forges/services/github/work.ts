import * as z from "zod";
import type { WorkPage, WorkQuery } from "../../../../core/forges/forge.ts";
import { type Comments, markerPrefix } from "../../../../core/forges/talk.ts";
import { type Listed, type Query, segment } from "../../http/client.ts";
import { absentAsNull, fail } from "../../http/errors.ts";
import type { Part } from "../../service.ts";
import { optionalText, workPage } from "../../shapes.ts";
import type { Place } from "./place.ts";
import { comment, issue, issueRecord, pull, pullRecord, review, reviewRecord } from "./shapes.ts";
import { resolvedThreads } from "./threads.ts";

/** GitHub wants a body on a review, and this one makes its webhook an echo. */
export const notesBody = `${markerPrefix}notes -->`;

const permission = z.object({ permission: z.string() });

/** What Gitea does as GitHub does. */
export function commonWork(
  place: Place,
): Part<"work" | "canWrite" | "postComment" | "createPullRequest"> {
  const { api } = place;
  return {
    async work({ kind, number }) {
      if (kind === "issue") {
        const found = await api.get(issue, `/issues/${number}`);
        if (found.pull_request) fail("not_found", `#${number} is a pull request, not an issue.`);
        return issueRecord(found);
      }
      const read = () => api.get(pull, `/pulls/${number}`);
      return pullRecord(await place.checked(read, (found) => found.base.repo?.id));
    },
    async canWrite({ login }) {
      const path = `/collaborators/${segment(login)}/permission`;
      const found = await api.get(permission, path).catch(absentAsNull);
      return ["owner", "admin", "write"].includes(found?.permission ?? "");
    },
    postComment: ({ number }, body) =>
      api.write(comment, "POST", `/issues/${number}/comments`, { body }),
    async createPullRequest({ headRef: head, baseRef: base, title, body }) {
      return pullRecord(await api.write(pull, "POST", "/pulls", { head, base, title, body }));
    },
  };
}

/** `order` asks for the most recently changed first, in the forge's own words. */
export async function listWork(place: Place, query: WorkQuery, order: Query): Promise<WorkPage> {
  const asked = { ...order, state: query.state, page: query.page ?? 1 };
  if (query.kind === "pull_request") {
    const read = () => place.api.page(z.array(pull), "/pulls", asked);
    const { value, next } = await place.checked(read, (page) => page.value[0]?.base.repo?.id);
    return workPage(value.map(pullRecord), next !== null, query);
  }

  const since = query.updatedSince ? new Date(query.updatedSince).toISOString() : undefined;
  const { value, next } = await place.api.page(z.array(issue), "/issues", { ...asked, since });
  const issues = value.filter((found) => !found.pull_request).map((found) => issueRecord(found));
  return workPage(issues, next !== null, query);
}

export function joinComments(lists: (Listed<Comments["comments"][number]> | false)[]): Comments {
  const read = lists.filter((list) => list !== false);
  return { comments: read.flatMap(({ rows }) => rows), complete: read.every((l) => l.complete) };
}

export function githubWork(
  place: Place,
  apiUrl: string,
): Part<
  | "listWork"
  | "reviews"
  | "comments"
  | "reply"
  | "editComment"
  | "postNotes"
  | "findPullRequest"
  | "mergePullRequest"
> {
  const { api } = place;
  const comments = z.array(comment);
  return {
    listWork: (query) =>
      listWork(place, query, { sort: "updated", direction: "desc", per_page: 100 }),
    async reviews(pullRequest) {
      const all = await api.all(z.array(review), `/pulls/${pullRequest.number}/reviews`);
      return all
        .filter(({ state, body }) => state !== "pending" && body !== notesBody)
        .map((given) => reviewRecord(pullRequest, given));
    },
    async comments({ kind, number }, only, detail) {
      const onLines = kind === "pull_request" && only !== "work";
      const lists = await Promise.all([
        only !== "line" && api.list(comments, `/issues/${number}/comments`),
        onLines && api.list(comments, `/pulls/${number}/comments`),
      ]);
      const read = joinComments(lists);
      if (!detail || !read.comments.some((one) => one.place === "line")) return read;

      const resolved = await resolvedThreads(place, apiUrl, number);
      for (const one of read.comments) {
        if (one.place === "line") one.resolved = resolved.has(one.threadId);
      }
      return read;
    },
    reply: ({ number }, threadId, body) =>
      api.tell("POST", `/pulls/${number}/comments/${segment(threadId)}/replies`, { body }),
    editComment(_work, { id, place }, body) {
      const path = `/${place === "line" ? "pulls" : "issues"}/comments/${segment(id)}`;
      return api.write(comment, "PATCH", path, { body });
    },
    async postNotes(number, head, notes) {
      if (notes.length === 0) return null;

      const comments = notes.map(({ path, line, startLine = line, body, ...note }) => {
        const side = note.side === "old" ? "LEFT" : "RIGHT";
        const range = startLine < line && { start_line: startLine, start_side: side };
        return { path, line, side, body, ...range };
      });
      const order = { commit_id: head, event: "COMMENT", body: notesBody, comments };
      return api.tell("POST", `/pulls/${number}/reviews`, order);
    },
    async findPullRequest(headRef) {
      const [owner] = (await place.repository()).path.split("/");
      const query = { state: "open", head: `${owner}:${headRef}` };
      const found = (await api.get(z.array(pull), "/pulls", query)).map(pullRecord);
      return found.find((record) => !record.fork && record.headRef === headRef) ?? null;
    },
    async mergePullRequest({ number, head, method }) {
      const order = { sha: head, merge_method: method };
      const merged = z.object({ sha: optionalText });
      return { mergeCommit: (await api.write(merged, "PUT", `/pulls/${number}/merge`, order)).sha };
    },
  };
}
