import { codePaths, type Group, prosePaths, testPaths } from "../entry.ts";

export const correctness: Group = {
  "no-defects": {
    title: "Write code that works",
    startsOn: true,
    appliesWhen: { ignorePaths: prosePaths },
    reads: { diff: "required", checkout: "optional" },
    severity: "critical",
    criteria: [
      "Not met when some input, state, failure or timing makes changed code, tests or settings do the wrong thing, or the change breaks code that relied on the old behaviour. Look in every hunk for:",
      "- Missing values: nil, None, null or undefined that is dereferenced; a missing key; an unchecked cast, assertion or index; zero, false or an empty string taken for absent.",
      "- Logic: an inverted, incomplete or always-true condition; a wrong operator, variable, argument, order, unit or default; off by one; a missing return, break, await or case; a copy that was not fully edited; a value that is computed or accepted and never used.",
      "- Edges: empty, duplicate, negative, huge or malformed input; division by zero; overflow; time zones, case and encoding; outside data that is used with no validation.",
      "- Failure: an error or rejection that is unchecked, overwritten, shadowed or caught too widely; a result used before its error is checked; state left half-changed; a retry or a wait with no bound or timeout.",
      "- Concurrency: shared state with no lock; check, then act; a deadlock; a captured loop variable; a lost cancellation; replies that arrive out of order.",
      "- Lifetime: a file, body, connection, lock, timer, listener, goroutine or task that some path never releases; use after close.",
      "- State: a mutated argument, default or shared object; a stale cache or closure; wrong hook dependencies or keys; a loading or error state that is never reset.",
      "- Contracts: a library used against its documented behaviour; a caller, sibling, schema or stored value that no longer agrees; behaviour, a check or a field silently lost in a rewrite; a message that reports the wrong thing.",
      "A line that the change rewrites or moves is its own, even if the fault was there before. Faults in lines that it neither wrote nor affects are not its problems. Code that works only while an unchecked assumption holds, such as a lookup that always finds something, is a problem of low severity: name the assumption.",
    ].join("\n"),
    guidance:
      "Most defects sit on the path that the author did not run: the empty list, the failed call, the second request. A good change has been read once with each of those in hand.",
  },
  "no-wasted-work": {
    title: "Do no needless work",
    startsOn: true,
    appliesWhen: { paths: codePaths, ignorePaths: testPaths },
    reads: { diff: "required", checkout: "optional" },
    severity: "major",
    criteria:
      "Not met when changed code does avoidable work that grows with its data or its traffic: a query or request for each item; the same thing fetched, parsed, compiled or computed again in a loop, a request or a render; a linear search inside a loop; everything loaded to use a little; independent slow calls made in turn; blocking work on an event loop or under a lock; a collection, cache or fan-out with no bound; a memo or an effect that its dependencies defeat. Say what grows, and the cheaper way. Small savings in code that runs once, or on data that is plainly small, are fine.",
    guidance:
      "Work that grows with the data is quick in every test and slow only in production. Good code does a thing once, outside the loop, and asks for no more than it uses.",
  },
};
