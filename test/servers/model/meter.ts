import { createHash } from "node:crypto";

const charactersPerToken = 4;
const smallestCachedTokens = 1024;
const cacheStepTokens = 128;

export function countTokens(text) {
  return Math.ceil(text.length / charactersPerToken);
}

/** OpenAI caches any prefix, in steps. Anthropic caches only up to the places that were marked. */
function prefixLengths({ protocol, prompt, cacheMarks }) {
  const step = cacheStepTokens * charactersPerToken;
  const steps = Array.from(
    { length: Math.floor(prompt.length / step) },
    (_, at) => (at + 1) * step,
  );
  const lengths = protocol === "anthropic" ? cacheMarks : steps;
  return lengths.filter((length) => length >= smallestCachedTokens * charactersPerToken);
}

/** Counts four characters as a token, and keeps a prefix cache. */
export function createMeter() {
  const cache = new Set();
  const totals = { inputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

  /** Sets `request.usage`. Its prefixes become readable when the returned function is called. */
  function read(request, outputTokens) {
    const hash = createHash("sha1").update(request.model);
    const prefixes = prefixLengths(request).map((length, index, lengths) => {
      hash.update(request.prompt.slice(lengths[index - 1] ?? 0, length));
      const tokens = Math.floor(length / charactersPerToken);
      return { tokens, key: hash.copy().digest("hex") };
    });

    const cachedTokens = prefixes.findLast(({ key }) => cache.has(key))?.tokens ?? 0;
    const marked = request.protocol === "anthropic" ? (prefixes.at(-1)?.tokens ?? 0) : cachedTokens;
    request.usage = {
      inputTokens: countTokens(request.prompt),
      cachedTokens,
      cacheWriteTokens: marked - cachedTokens,
      outputTokens,
    };
    for (const name of Object.keys(totals)) totals[name] += request.usage[name];

    return () => {
      for (const { key } of prefixes) cache.add(key);
    };
  }

  return { read, totals };
}
