/** Simulated time: runs what was scheduled in order, with no waiting. */
export function createClock() {
  const due = [];
  const clock = {
    now: 1_000_000,
    after(ms, action) {
      const at = clock.now + Math.max(0, ms);
      due.splice(due.findLastIndex((event) => event.at > at) + 1, 0, { at, action });
    },
    runUntil(finished) {
      while (due.length > 0 && !finished()) {
        const { at, action } = due.pop();
        clock.now = at;
        action();
      }
    },
  };
  return clock;
}
