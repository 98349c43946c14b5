/** The practices that a request to the model asks about. Empty if it is not a review's. */
export function practicesAsked(request) {
  const named = (pattern) => {
    const asking = request.messages.findLast(
      ({ role, text }) => role === "user" && text.match(pattern),
    );
    return [...(asking?.text.matchAll(pattern) ?? [])].map(([, practice]) => practice);
  };
  return isMending(request) ? named(/^### Mend (\S+):/gm) : named(/^### Practice (\S+):/gm);
}

export function isMending(request) {
  return request.messages.some(({ role, text }) => role === "user" && /^### Mend /m.test(text));
}

/** `{quote, path?, line?, message?, severity?, …}` as a model would word it. */
export function problemOn({ quote, path, line, endLine, side, source, ...rest }) {
  const citation = { source, path, startLine: line, endLine, side, quote };
  return { message: `There is a problem with ${quote}`, citations: [citation], ...rest };
}

function entryFor(given, request) {
  if (!Array.isArray(given)) return given ?? { outcome: "met", summary: "Nothing to report." };

  const shown = given.filter(({ quote }) => request.prompt.includes(quote.split("\n")[0]));
  if (shown.length === 0) return entryFor(undefined, request);
  return { outcome: "not_met", summary: "There are problems.", problems: shown.map(problemOn) };
}

/**
 * An `answer` for the model server that answers reviews. `given` holds, by practice, a list of
 * problems for `problemOn`, or a whole candidate; it may be a function of the request. A listed
 * problem is reported for as long as its quote is in the prompt, and every other practice is met.
 * Requests that are not a review's go to `otherwise`.
 */
export function answerReviews(given = {}, otherwise = () => "{}") {
  return async (request) => {
    const asked = practicesAsked(request);
    if (asked.length === 0) return otherwise(request);

    const byPractice = typeof given === "function" ? await given(request) : given;
    const answers = asked.map((practice) => ({
      practice,
      ...entryFor(byPractice[practice], request),
    }));
    return { json: { answers } };
  };
}

/** The claims that a request asks the model to refute, each with its number as `claim`. */
export function claimsAsked(request) {
  const lines = request.messages[0]?.text.matchAll(/^### Claim (\d+): (.*)/gm) ?? [];
  return [...lines].map(([, number, json]) => ({ claim: Number(number), ...JSON.parse(json) }));
}

export const isRefuting = (request) => claimsAsked(request).length > 0;

/** A `refute` for the model server. `against(claim, request)` gives `{reason, quote, path?}` or nothing. */
export function refuteClaims(against = () => null) {
  return (request) => {
    const answers = claimsAsked(request).map((asked) => {
      const { reason, ...citation } = against(asked, request) || {};
      const ruling = reason
        ? { verdict: "refuted", reason, citations: [citation] }
        : { verdict: "holds" };
      return { claim: asked.claim, reasoning: "Traced.", ...ruling };
    });
    return { json: { answers } };
  };
}
