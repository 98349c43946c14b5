import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as z from "zod";
import { type ForgeComment, markerPrefix } from "../../../forges/talk.ts";
import { markerOf, withMarker } from "../../../outbox/marker.ts";
import { feedbackLimits } from "../../../platform/limits.ts";
import { citation, severity } from "../../examine/observation.ts";
import { stateOf } from "../feedback.ts";

const memoryCharacters = feedbackLimits.bodyCharacters / 3;
const memoryBytes = 4_000_000;

const repeat = citation
  .pick({ path: true, startLine: true, endLine: true })
  .extend({ identity: z.string() });
const location = citation.omit({ quote: true }).extend({ repeats: z.array(repeat).optional() });

const keptPiece = z.object({
  number: z.int(),
  practice: z.string(),
  problem: z.string(),
  severity,
  headline: z.string(),
  text: z.string(),
  noteText: z.string().nullable(),
  /** With `quote`, what the problem is recognised by once it has moved. */
  message: z.string(),
  quote: z.string(),
  location: location.nullable(),
  reviewDigest: z.string(),
  readDigest: z.string(),
  placement: z.enum(["note", "summary"]),
  status: z.literal("delivered"),
  reason: z.enum(["practice_off", "practice_changed"]).nullable(),
  fixedAt: z.number().nullable(),
  resolvedAt: z.number().nullable(),
  disputedAt: z.number().nullable(),
  retractedAt: z.null(),
});

/** A piece of feedback, as a job keeps it in a comment for the next job. */
export type Piece = z.infer<typeof keptPiece>;

type CommentKind = "summary" | "note";

const markerFor = (kind: CommentKind): string => markerOf(kind, `ci-${kind}`);
const opening = `${markerPrefix}memory:`;

function pack(pieces: Piece[]): string {
  const packed = deflateRawSync(JSON.stringify(pieces)).toString("base64");
  if (packed.length <= memoryCharacters || pieces.length < 2) return packed;

  const closed = pieces.findIndex((piece) => stateOf(piece) !== "open");
  return pack(pieces.toSpliced(closed, 1));
}

/** The body as it is posted. */
export function withMemory(body: string, kind: CommentKind, pieces: Piece[]): string {
  // A note holds its own words, so the summary need not.
  const kept =
    kind === "note"
      ? pieces
      : pieces.map((one) => ({
          ...one,
          text: one.placement === "note" ? "" : one.text,
          noteText: null,
        }));
  return withMarker(body, `${opening}${pack(kept)} -->\n${markerFor(kind)}`);
}

/** What a person sees of a comment. */
export function withoutMemory(body: string): string {
  return body.slice(0, body.lastIndexOf(opening)).replaceAll("\r\n", "\n").trim();
}

/** Only a marker that ends a comment counts, so none that the comment quotes does. */
export function isKind({ body, place }: ForgeComment, kind: CommentKind): boolean {
  return place === (kind === "note" ? "line" : "work") && body.trimEnd().endsWith(markerFor(kind));
}

function piecesIn({ body }: ForgeComment): Piece[] {
  const [packed = ""] = body.slice(body.lastIndexOf(opening) + opening.length).split(" ", 1);
  try {
    const json = inflateRawSync(Buffer.from(packed, "base64"), { maxOutputLength: memoryBytes });
    return z.array(keptPiece).parse(JSON.parse(json.toString()));
  } catch {
    // Someone has edited it. The other comments still tell most of what it did.
    return [];
  }
}

export const keyOf = ({ practice, problem }: Pick<Piece, "practice" | "problem">): string =>
  `${practice}/${problem}`;

export interface Recalled {
  /** Oldest first. There is more than one only if two jobs began together. */
  summaries: ForgeComment[];
  pieces: Piece[];
  /** By `keyOf` their pieces. */
  notes: Map<string, ForgeComment>;
}

/**
 * What earlier jobs have said, from the comments of their account. Each note names its own piece,
 * so one that a killed job posted is known though no summary tells of it.
 */
export function recall(own: ForgeComment[]): Recalled {
  const summaries = own.filter((comment) => isKind(comment, "summary"));
  const summarised = summaries.slice(0, 1).flatMap(piecesIn);
  const pieces = new Map(summarised.map((piece) => [keyOf(piece), piece]));
  const notes = new Map<string, ForgeComment>();

  for (const note of own.filter((comment) => isKind(comment, "note"))) {
    const [noted] = piecesIn(note);
    if (!noted || notes.has(keyOf(noted))) continue;

    const latest = pieces.get(keyOf(noted)) ?? noted;
    const resolvedAt = note.resolved ? note.createdAt : null;
    const { text, noteText } = noted;
    pieces.set(keyOf(noted), { ...latest, text, noteText, placement: "note", resolvedAt });
    notes.set(keyOf(noted), note);
  }

  // A note that a person deleted is not posted again. The summary takes its place.
  const known = [...pieces.values()].map(
    (piece): Piece => (notes.has(keyOf(piece)) ? piece : { ...piece, placement: "summary" }),
  );
  return { summaries, pieces: known.sort((a, b) => a.number - b.number), notes };
}
