import { maskCredentials } from "../../../platform/masking/masking.ts";
import type { Passage, Sources, TextSourceKind, Thread } from "./sources.ts";

export function passage(path: string, text: string): Passage {
  return { path, ...maskCredentials(text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")) };
}

export type ProseKind = Exclude<TextSourceKind, "diff">;

/** A passage, with what a reader needs to know about it beyond its text. */
export interface Exhibit {
  passage: Passage;
  about: Record<string, string | number | boolean | null | undefined>;
}

const plain = (passage: Passage): Exhibit => ({ passage, about: {} });

function threadExhibits(threads: Thread[]): Exhibit[] {
  return threads.flatMap(({ file, line, resolved, remarks }, index) =>
    remarks.map((passage) => ({
      passage,
      about: { author: passage.author, thread: index + 1, file, line, resolved },
    })),
  );
}

const exhibitsByKind: { [Kind in ProseKind]: (source: Sources[Kind]) => Exhibit[] } = {
  description: ({ title, body }) => [plain(title), plain(body)],
  commits: (commits) =>
    commits.map((passage) => ({ passage, about: passage.parents > 1 ? { merge: true } : {} })),
  checks: (checks) => checks.map(plain),
  discussion: ({ reviews, threads, comments }) => [
    ...reviews.map((passage) => ({
      passage,
      about: { author: passage.author, onHead: passage.onHead },
    })),
    ...threadExhibits(threads),
    ...comments.map((passage) => ({ passage, about: { author: passage.author } })),
  ],
  review: ({ opinion, notes }) => [
    { passage: opinion, about: { author: opinion.author } },
    ...threadExhibits(notes),
  ],
  requirement: (words) => [plain(words)],
  rules: ({ files }) =>
    files.map((passage) => ({
      passage,
      about: {
        covers: passage.folders.map((folder) => `${folder}/**`.replace(/^\//, "")).join(" "),
      },
    })),
  proof: () => [],
  analysis: () => [],
  file: (file) => [plain(file)],
};

export function exhibitsOf<Kind extends ProseKind>(
  kind: Kind,
  sources: Partial<Sources>,
): Exhibit[] {
  const source = sources[kind];
  return source === undefined ? [] : exhibitsByKind[kind](source as Sources[Kind]);
}
