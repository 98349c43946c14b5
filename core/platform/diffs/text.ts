import type { UnreadReason } from "./diff.ts";
import { hasBinaryName, whyNoTextByName } from "./paths.ts";

const sniffedBytes = 8000;

/** Text or not is decided as git decides it. A byte order mark or the name then tells if it was meant to be. */
export function whyNoText(path: string, bytes: Uint8Array): UnreadReason | null {
  if (bytes.length === 0) return "empty";
  if (!bytes.subarray(0, sniffedBytes).includes(0)) return null;

  const [first, second] = bytes;
  const marked = (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
  return marked && !hasBinaryName(path) ? "undecodable" : whyNoTextByName(path);
}
