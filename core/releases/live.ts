const labelled =
  /(?:commit|sha|revision|version|build)[^\n\da-z]{0,12}(?:[a-z_]{0,40}[^\n\da-z]{1,12})?\b([\da-f]{7,40})\b/gi;
const whole = /\b[\da-f]{40}\b/gi;
const candidatesTried = 3;

/** The commits that a deployment's answer may be naming, likeliest first. */
export function commitsNamedIn(text: string): string[] {
  const alone = /^\s*([\da-f]{7,40})\s*$/i.exec(text)?.[1];
  const named = [...text.matchAll(labelled)].flatMap((match) => match[1] ?? []);
  const found = [...(alone ? [alone] : []), ...named, ...(text.match(whole) ?? [])];
  return [...new Set(found.map((commit) => commit.toLowerCase()))].slice(0, candidatesTried);
}
