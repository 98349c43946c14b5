import * as z from "zod";
import type { WorkChangeName } from "../../../../core/forges/record.ts";
import { commitId, id, optionalText } from "../../shapes.ts";
import { checkChanged, commented, unused, workChanged } from "../../webhooks/events.ts";
import { type EventReader, reading } from "../../webhooks/reader.ts";
import { commentFields, issue, issueRecord, pull, pullRecord } from "./shapes.ts";

// The deliveries that GitHub and Gitea send alike.

export const repository = z
  .object({ id, full_name: optionalText, private: z.boolean().nullish() })
  .transform((found) => ({
    source: { id: found.id, path: found.full_name },
    isPrivate: found.private ?? false,
  }));

export const pullPayload = z.object({ repository, pull_request: pull, before: optionalText });

export function pullChanged(name: WorkChangeName): EventReader {
  return reading(pullPayload, ({ repository, pull_request, before }) => {
    const record = pullRecord(pull_request);
    const merged = name === "closed" && record.state === "merged";
    const change = name === "pushed" ? { record, previousHead: before } : { record };
    return workChanged(repository.source, merged ? "merged" : name, change);
  });
}

const issuePayload = z.object({ repository, issue });

/** With `gone`, the issue has left the repository, which is a close as far as its item goes. */
export function issueChanged(name: WorkChangeName, gone = false): EventReader {
  return reading(issuePayload, ({ repository, issue }) => {
    if (issue.pull_request) return unused("action_not_used");
    const record = issueRecord(issue, repository.isPrivate);
    return workChanged(repository.source, name, {
      record: gone ? { ...record, state: "closed" } : record,
    });
  });
}

const numbered = z.object({ number: z.int(), pull_request: z.object({}).nullish() });

export const commentCreated = reading(
  z
    .object({
      repository,
      issue: numbered.nullish(),
      pull_request: numbered.nullish(),
      comment: commentFields.extend({ author_association: z.string().nullish() }),
    })
    .refine(({ issue, pull_request }) => issue ?? pull_request, { path: ["issue"] }),
  ({ repository, issue, pull_request, comment }, own) => {
    // A deleted account can neither ask for a review nor be answered.
    if (!comment.user) return unused("action_not_used");

    const kind = pull_request || issue?.pull_request ? "pull_request" : "issue";
    const number = (issue ?? pull_request)?.number ?? 0;
    return commented(
      repository.source,
      own,
      { kind, number },
      {
        id: comment.id,
        body: comment.body,
        url: comment.html_url,
        author: comment.user,
        // A member or a collaborator may only have read access, and a private member shows as none.
        canWrite: comment.author_association === "OWNER" ? true : null,
        inReplyTo: comment.in_reply_to_id ?? null,
      },
    );
  },
);

export const statusChanged = reading(
  z.object({
    repository,
    id: id.optional(),
    sha: commitId,
    context: z.string(),
    state: z.string(),
  }),
  ({ repository, id, sha, context, state }) =>
    checkChanged(repository.source, sha, { name: context, finished: state !== "pending" }, [
      id,
      state,
    ]),
);

const runFields = z.object({
  id,
  head_sha: commitId,
  name: optionalText,
  status: optionalText,
  conclusion: optionalText,
  updated_at: optionalText,
  completed_at: optionalText,
  app: z.object({ id: id.nullish(), name: optionalText }).nullish(),
});

/** A check run, a check suite or a workflow run, under the key that names its event. */
export function runChanged<Key extends string>(key: Key): EventReader {
  const shape = z.object({ repository, [key]: runFields }) as unknown as z.ZodType<
    { repository: z.infer<typeof repository> } & Record<Key, z.infer<typeof runFields>>
  >;
  return reading(shape, (payload, own) => {
    const run: z.infer<typeof runFields> = payload[key];
    if (own.appId !== null && run.app?.id === own.appId) return unused("own_echo");

    const data = { name: run.name ?? run.app?.name ?? key, finished: run.status === "completed" };
    const marks = [key, run.id, run.status, run.conclusion, run.completed_at ?? run.updated_at];
    return checkChanged(payload.repository.source, run.head_sha, data, marks);
  });
}
