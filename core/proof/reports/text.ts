const chunkBytes = 128 * 1024;

/** As XML has it: a byte order mark, else a declared single-byte encoding, else UTF-8. */
function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const opening = String.fromCharCode(...bytes.subarray(0, 100));
  return (
    /^<\?xml[^>]*encoding=["'](iso-8859-1|windows-125[0-8])["']/i.exec(opening)?.[1] ?? "utf-8"
  );
}

/** The text in pieces, so that a large report is never held as bytes and as text at once. */
export function* chunksOf(bytes: Uint8Array): Generator<string> {
  const decoder = new TextDecoder(encodingOf(bytes));
  for (let start = 0; start < bytes.length; start += chunkBytes) {
    const stream = start + chunkBytes < bytes.length;
    const text = decoder.decode(bytes.subarray(start, start + chunkBytes), { stream });
    yield start === 0 ? text.trimStart() : text;
  }
}

export function textOf(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}
