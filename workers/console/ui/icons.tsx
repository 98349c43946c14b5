/** A hallmark: a punch with cut corners, and an A struck in it. */
export const markShape =
  "M4 0h8l4 4v8l-4 4H4l-4-4V4zM7.1 3.6 3.9 12h1.9l.6-1.8h3.2l.6 1.8h1.9L8.9 3.6zM8 5.7l1.1 3H6.9z";

const strokes = {
  account: "M8 8a2.7 2.7 0 1 0 0-5.4A2.7 2.7 0 0 0 8 8M3 14a5 4 0 0 1 10 0",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  yes: "M3.5 8.5l3 3 6-7",
  no: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  unknown: "M5.8 6a2.2 2.2 0 1 1 3.4 1.8C8.4 8.3 8 8.7 8 9.5M8 12v.1",
};

export function Icon({ name }: { name: keyof typeof strokes }) {
  return <Strokes path={strokes[name]} />;
}

export function Strokes({ path }: { path: string }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={path} />
    </svg>
  );
}

export function Mark() {
  return (
    <svg class="mark" viewBox="0 0 16 16" aria-hidden="true">
      <path d={markShape} />
    </svg>
  );
}
