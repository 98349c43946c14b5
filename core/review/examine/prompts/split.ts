import type { Sizes } from "../../../models/model.ts";
import { denseBytesPerToken } from "../../../models/size.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import { type Block, isCode, sizeOf } from "./blocks.ts";
import { type Asked, instructions } from "./prompt.ts";

const smallestRoom = 2500;

/** How many characters of sources fit beside the question and its answer. */
export function roomForSources(model: Sizes | null, asked: Pick<Asked, "definition">[]): number {
  if (!model) return reviewLimits.promptSourceCharacters;

  const promptTokens =
    model.contextTokens - Math.min(model.maxOutputTokens, model.contextTokens / 2);
  const question = asked.reduce(
    (sum, { definition }) => sum + definition.criteria.length,
    instructions.length,
  );
  const room = Math.floor(promptTokens) * denseBytesPerToken - question;
  return Math.max(smallestRoom, Math.min(room, reviewLimits.promptSourceCharacters));
}

function pieces(block: Block, room: number): Block[] {
  const cut: Block[] = [];
  let left = 0;
  for (const line of block.lines) {
    if (line.length >= left) {
      cut.push({ ...block, lines: [] });
      left = room - block.heading.length - 1;
    }
    cut.at(-1)?.lines.push(line);
    left -= line.length + 1;
  }
  return cut.length > 0 ? cut : [block];
}

function pack(blocks: Block[], room: number): Block[][] {
  const parts: Block[][] = [];
  let left = 0;
  for (const piece of blocks.flatMap((block) => pieces(block, room))) {
    const size = sizeOf([piece]);
    if (size > left) {
      parts.push([]);
      left = room;
    }
    parts.at(-1)?.push(piece);
    left -= size;
  }
  return parts;
}

/**
 * Splits sources into parts of about `room` characters, leaving nothing out. A file stays whole if
 * it can. The words around the code go with every part, unless they are too long for that.
 */
export function splitBlocks(blocks: Block[], room: number): Block[][] {
  if (sizeOf(blocks) <= room) return [blocks];

  const words = blocks.filter((block) => !isCode(block));
  const shared = sizeOf(words);
  if (shared > room / 3) {
    // Code is judged by the rules, so no part goes without them.
    const rules = words.filter(({ source }) => source === "rules");
    const rest = blocks.filter((block) => !rules.includes(block));
    return pack(rest, Math.max(room - sizeOf(rules), room / 2)).map((part) => [...part, ...rules]);
  }
  return pack(blocks.filter(isCode), room - shared).map((code) => [...code, ...words]);
}

/** Fewer than a practice may take, which leaves some for files that do not pack evenly. */
const closePartsAtMost = 16;

export function partsFor(changedLines: number): number {
  const parts = Math.ceil(changedLines / reviewLimits.partChangedLines);
  return Math.max(1, Math.min(parts, closePartsAtMost));
}

const changedIn = ({ source, lines }: Block): number =>
  source === "diff" ? lines.filter((line) => /^\d+[+-]/.test(line)).length : 0;

/**
 * Splits work into even parts that are small enough to read closely, and that fit `room`. Files
 * keep their order, so neighbours stay together, and only one of twice a part's size is cut.
 */
export function partsOf(blocks: Block[], room: number): Block[][] {
  const changed = blocks.reduce((sum, block) => sum + changedIn(block), 0);
  const count = partsFor(changed);
  const words = blocks.filter((block) => !isCode(block));
  if (count === 1 || sizeOf(words) > room / 3) return splitBlocks(blocks, room);

  const share = changed / count;
  const code = blocks.filter(isCode).flatMap((block) => {
    const shares = changedIn(block) / Math.max(share, reviewLimits.partChangedLines);
    return shares > 2
      ? pieces(block, Math.max(smallestRoom, sizeOf([block]) / Math.floor(shares)) * 1.05)
      : block;
  });
  let before = 0;
  const parts = Map.groupBy(code, (block) => {
    const middle = before + changedIn(block) / 2;
    before += changedIn(block);
    return Math.min(count - 1, Math.floor(middle / share));
  });

  const close = [...parts.values()].flatMap((part) => splitBlocks([...part, ...words], room));
  return close.length > reviewLimits.promptsPerPractice ? splitBlocks(blocks, room) : close;
}

/** Two or three smaller parts, or the same one if it cannot be cut. */
export function halve(blocks: Block[]): Block[][] {
  return splitBlocks(blocks, Math.max(smallestRoom, sizeOf(blocks) * 0.6));
}
