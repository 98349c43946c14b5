import type { PropsWithChildren } from "hono/jsx";

/** Charts are drawn in a square of this size, which the style sheet stretches. */
const size = 1000;

interface FrameProps {
  label: string;
  top: number;
  format(value: number): string;
  from: string;
  to: string;
}

/** The least round number, with a round half, that is not below the value. */
function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return ([1, 2, 4, 6, 8, 10].find((step) => step * unit >= value) ?? 10) * unit;
}

const heightOf = (value: number, top: number): number => Math.round((value / top) * size);

function Frame({ label, top, format, from, to, children }: PropsWithChildren<FrameProps>) {
  return (
    <>
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span>{format(value)}</span>
        ))}
      </div>
      <svg viewBox={`0 0 ${size} ${size}`} preserveAspectRatio="none" role="img" aria-label={label}>
        {[0, size / 2, size].map((y) => (
          <line x1={0} x2={size} y1={y} y2={y} />
        ))}
        {children}
      </svg>
      <div class="span">
        <span>{from}</span>
        <span>{to}</span>
      </div>
    </>
  );
}

interface BarsProps {
  label: string;
  bars: [name: string, value: number][];
  format(value: number): string;
}

export function Bars({ label, bars, format }: BarsProps) {
  const top = ceiling(Math.max(...bars.map(([, value]) => value)));
  const step = size / bars.length;
  const ends = { from: bars[0]?.[0] ?? "", to: bars.at(-1)?.[0] ?? "" };
  return (
    <figure class="chart">
      <Frame {...{ label, top, format, ...ends }}>
        {bars.map(([name, value], index) => (
          <rect
            x={Math.round((index + 0.15) * step)}
            width={Math.round(0.7 * step)}
            y={size - heightOf(value, top)}
            height={heightOf(value, top)}
          >
            <title>{`${name}: ${format(value)}`}</title>
          </rect>
        ))}
      </Frame>
    </figure>
  );
}

interface LoadProps extends Pick<FrameProps, "from" | "to"> {
  points: { limit: number; inFlight: number }[];
}

/** Points are spaced evenly, since a pool keeps none for the time that it was idle. */
export function LimitAgainstLoad({ points, from, to }: LoadProps) {
  const highest = Math.max(2, ...points.map(({ limit, inFlight }) => Math.max(limit, inFlight)));
  const top = ceiling(highest);
  const steps = (name: "limit" | "inFlight") =>
    points.map((point, index) => {
      const right = Math.round(((index + 1) / points.length) * size);
      return `V${size - heightOf(point[name], top)}H${right}`;
    });
  const start = size - heightOf(points[0]?.limit ?? 0, top);
  const label = `The learned limit against calls in flight, which reach ${highest} at most`;

  return (
    <figure class="chart">
      <Frame label={label} top={top} from={from} to={to} format={String}>
        <path class="area" d={`M0 ${size}${steps("inFlight").join("")}V${size}`} />
        <path class="limit" d={`M0 ${start}${steps("limit").join("")}`} />
      </Frame>
      <figcaption>
        <span class="key limit">Learned limit</span>
        <span class="key">Calls in flight</span>
      </figcaption>
    </figure>
  );
}
