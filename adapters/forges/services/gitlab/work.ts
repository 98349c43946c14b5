import * as z from "zod";
import { forgeFailure } from "../../../../core/forges/failure.ts";
import type { WorkName } from "../../../../core/forges/forge.ts";
import type { Account } from "../../../../core/forges/record.ts";
import { type ForgeClient, segment } from "../../http/client.ts";
import { absentAsNull, ForgeError, fail } from "../../http/errors.ts";
import type { Part } from "../../service.ts";
import { listOf, workPage } from "../../shapes.ts";
import { approvalRecord, user, work, workRecordOf } from "./shapes.ts";

const developerLevel = 30;

const folders = { pull_request: "/merge_requests", issue: "/issues" };

export function pathOf({ kind, number }: WorkName): string {
  return `${folders[kind]}/${number}`;
}

export function gitlabWork(
  api: ForgeClient,
): Part<
  | "canWrite"
  | "work"
  | "listWork"
  | "reviews"
  | "findPullRequest"
  | "createPullRequest"
  | "mergePullRequest"
> {
  async function canWrite(account: Account): Promise<boolean> {
    const member = z.object({ access_level: z.int() });
    const found = await api.get(member, `/members/all/${segment(account.id)}`).catch(absentAsNull);
    return (found?.access_level ?? 0) >= developerLevel;
  }

  return {
    canWrite,
    async work(name) {
      const found = await api.get(work, pathOf(name));
      // Every author in a workspace sees its items, whatever GitLab would show them.
      if (found.confidential) fail("forbidden", `Issue #${name.number} is confidential.`);
      return workRecordOf(name.kind, found);
    },
    async listWork(query) {
      const { kind, state, updatedSince, page = 1 } = query;
      const { value, next } = await api.page(z.array(work), folders[kind], {
        state: state === "open" ? "opened" : "all",
        scope: "all",
        order_by: "updated_at",
        sort: "desc",
        per_page: 100,
        page,
        updated_after: updatedSince ? new Date(updatedSince - 1000).toISOString() : undefined,
      });
      const shared = value.filter(({ confidential }) => !confidential);
      const records = shared.map((found) => workRecordOf(kind, found));
      return workPage(records, next !== null, query);
    },
    async reviews(pullRequest) {
      const approvals = z.object({ approved_by: listOf(z.object({ user })) });
      const found = await api.get(approvals, `/merge_requests/${pullRequest.number}/approvals`);
      return found.approved_by.map(({ user }) => approvalRecord(pullRequest, user, "approved"));
    },
    async findPullRequest(headRef) {
      const query = { state: "opened", source_branch: headRef };
      const found = await api.get(z.array(work), "/merge_requests", query);
      return (
        found.map((one) => workRecordOf("pull_request", one)).find(({ fork }) => !fork) ?? null
      );
    },
    async createPullRequest({ headRef, baseRef, title, body }) {
      const order = { source_branch: headRef, target_branch: baseRef, title, description: body };
      return workRecordOf("pull_request", await api.write(work, "POST", "/merge_requests", order));
    },
    async mergePullRequest({ number, head, method }) {
      if (method === "rebase") {
        fail("unsupported", "GitLab rebases by a project's own merge method. Use merge or squash.");
      }
      const order = { sha: head, squash: method === "squash" };
      const merged = await api
        .write(work, "PUT", `/merge_requests/${number}/merge`, order)
        .catch((error: unknown) => {
          // GitLab answers 401 to a good token whose owner may not merge.
          if (!(error instanceof ForgeError) || !/401 Unauthorized/.test(error.message))
            throw error;
          throw new ForgeError(forgeFailure("forbidden", error.message, 401));
        });
      return { mergeCommit: workRecordOf("pull_request", merged).mergeCommit };
    },
  };
}
