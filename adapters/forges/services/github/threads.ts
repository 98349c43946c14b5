import * as z from "zod";
import { forgeLimits } from "../../../../core/platform/limits.ts";
import { fail } from "../../http/errors.ts";
import { id } from "../../shapes.ts";
import type { Place } from "./place.ts";

const query = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
    }
  } }
}`;

const reviewThreads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(
    z.object({
      isResolved: z.boolean(),
      comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: id })) }),
    }),
  ),
});
const reply = z.object({
  data: z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads }) }) }),
});

/** The ids of the first comments of resolved threads. Only GraphQL tells which those are. */
export async function resolvedThreads(
  place: Place,
  apiUrl: string,
  number: number,
): Promise<Set<string>> {
  // An Enterprise Server has it beside its REST API, at /api/graphql.
  const path = apiUrl.endsWith("/api/v3") ? "/../graphql" : "/graphql";
  const [owner, name] = (await place.path()).split("/");
  const resolved = new Set<string>();
  let after: string | null = null;

  for (let pages = 0; pages < forgeLimits.pages; pages += 1) {
    const asked: object = { query, variables: { owner, name, number, after } };
    const { data } = await place.root.write(reply, "POST", path, asked);
    const { nodes, pageInfo } = data.repository.pullRequest.reviewThreads;
    for (const { isResolved, comments } of nodes) {
      if (isResolved && comments.nodes[0]) resolved.add(comments.nodes[0].fullDatabaseId);
    }
    if (!pageInfo.hasNextPage) return resolved;
    after = pageInfo.endCursor;
  }
  return fail("too_large", `The pull request has over ${forgeLimits.pages} pages of threads.`);
}
