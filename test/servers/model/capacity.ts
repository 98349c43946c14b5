/**
 * A provider's hidden capacity. It reads these from `options` on every call:
 *
 * - `limit`: calls served at once
 * - `overflow`: "refuse" (the default) or "queue", which holds a call silently after its 200
 * - `refusalStatus` (429), `retryAfterSeconds`
 * - `tokensPerMinute`, with `minuteMs` to scale time: a bucket, told in the vendor's headers
 */
export function createCapacity(options) {
  const load = { inFlight: 0, peak: 0, queued: 0, refused: 0 };
  const queue = [];
  const bucket = { spent: 0, at: performance.now() };

  const full = () => load.inFlight >= (options.limit ?? Infinity);

  function admitQueued() {
    while (queue.length > 0 && !full()) queue.shift()();
    load.queued = queue.length;
  }

  /** Takes the tokens if the bucket holds them, and otherwise says how long until it will. */
  function draw(tokens, protocol) {
    const { tokensPerMinute: size, minuteMs = 60_000 } = options;
    if (!size) return { headers: {}, waitMs: 0 };

    const now = performance.now();
    bucket.spent = Math.max(0, bucket.spent - ((now - bucket.at) * size) / minuteMs);
    bucket.at = now;
    const waitMs = Math.max(0, ((bucket.spent + tokens - size) * minuteMs) / size);
    if (waitMs === 0) bucket.spent += tokens;

    const resetMs = (bucket.spent * minuteMs) / size;
    return { waitMs, headers: protocol.allowance(size, Math.floor(size - bucket.spent), resetMs) };
  }

  function refuse(headers, seconds) {
    load.refused += 1;
    const told = seconds === undefined ? {} : { "retry-after": String(seconds) };
    return { refusal: { status: options.refusalStatus ?? 429, headers: { ...headers, ...told } } };
  }

  function enter(tokens, protocol) {
    if (full() && options.overflow !== "queue") return refuse({}, options.retryAfterSeconds);
    const { headers, waitMs } = draw(tokens, protocol);
    if (waitMs > 0) return refuse(headers, (waitMs / 1000).toFixed(3));

    let state = "queued";
    const turn = Promise.withResolvers();
    function admit() {
      state = "served";
      load.inFlight += 1;
      load.peak = Math.max(load.peak, load.inFlight);
      turn.resolve();
    }
    function leave() {
      if (state === "served") load.inFlight -= 1;
      if (state === "queued") queue.splice(queue.indexOf(admit), 1);
      state = "left";
      admitQueued();
    }

    queue.push(admit);
    admitQueued();
    return { headers, leave, queued: state === "queued" ? turn.promise : null };
  }

  return { load, enter, admitQueued };
}
