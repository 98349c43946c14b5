import * as z from "zod";
import { parseUnifiedDiff } from "../../../platform/diffs/parse.ts";
import { exposedBy } from "./history.ts";
import { passage } from "./passages.ts";
import {
  checkState,
  type Opinion,
  type Remark,
  reviewVerdict,
  type Sources,
  type Thread,
} from "./sources.ts";

// What a forge or a caller says, and how it becomes masked, quotable passages.

const said = z.object({
  id: z.string().min(1).max(100),
  body: z.string().default(""),
  author: z.string().nullable().default(null),
  bot: z.boolean().default(false),
});

const opinion = said.extend({
  verdict: reviewVerdict,
  onHead: z.boolean().nullable().default(null),
});

const thread = z.object({
  file: z.string().nullable().default(null),
  line: z.int().nullable().default(null),
  resolved: z.boolean().nullable().default(null),
  remarks: z.array(said),
});

function toRemark(label: string, { id, body, author, bot }: z.infer<typeof said>): Remark {
  return { ...passage(`${label} ${id}`, body), author, bot };
}

function toOpinion({ verdict, onHead, ...rest }: z.infer<typeof opinion>): Opinion {
  const body = `Verdict: ${verdict}\n${rest.body}`.trimEnd();
  return { ...toRemark("review", { ...rest, body }), verdict, onHead };
}

function toThread({ remarks, ...place }: z.infer<typeof thread>): Thread {
  return { ...place, remarks: remarks.map((remark) => toRemark("note", remark)) };
}

const commitDiff = z.string().transform((text, context) => {
  const diff = parseUnifiedDiff(text);
  if (!("malformed" in diff)) return exposedBy(diff);
  context.addIssue(diff.malformed);
  return z.NEVER;
});

export const commitsContract = z
  .array(
    z.object({
      sha: z.string().regex(/^[0-9a-f]{7,64}$/, "use the commit's hash"),
      message: z.string(),
      parents: z.int().min(0).default(1),
      diff: commitDiff.optional(),
    }),
  )
  .transform((commits): Sources["commits"] =>
    commits.map(({ sha, message, parents, diff }) => ({
      ...passage(`commit ${sha.slice(0, 7)}`, message.trimEnd()),
      sha,
      parents,
      ...(diff && { exposed: diff }),
    })),
  );

export const checksContract = z
  .array(z.object({ name: z.string().min(1), state: checkState }))
  .transform((checks): Sources["checks"] =>
    checks
      .toSorted((a, b) => a.name.localeCompare(b.name, "en"))
      .map(({ name, state }, index) => ({
        ...passage(`check ${index + 1}`, `${name}: ${state}`),
        name: passage("", name).text,
        state,
      })),
  );

export const discussionContract = z
  .object({
    reviews: z.array(opinion).default([]),
    threads: z.array(thread).default([]),
    comments: z.array(said).default([]),
  })
  .transform(({ reviews, threads, comments }): Sources["discussion"] => ({
    reviews: reviews.map(toOpinion),
    threads: threads.map(toThread),
    comments: comments.map((comment) => toRemark("comment", comment)),
  }));

export const reviewContract = opinion
  .extend({ notes: z.array(thread).default([]) })
  .transform(({ notes, ...rest }): Sources["review"] => ({
    opinion: toOpinion(rest),
    notes: notes.map(toThread),
  }));

const texts = z
  .record(z.string(), z.string())
  .default({})
  .transform((byPath) => Object.entries(byPath).map(([path, text]) => passage(path, text)));

export const filesContract = z.strictObject({ base: texts, head: texts });

export const rulesContract = texts;

export function descriptionOf(title: string, body: string): Sources["description"] {
  return { title: passage("title", title), body: passage("description", body) };
}
