/** A hallmark: a punch with cut corners, and an A struck in it. */
export const markShape =
  "M4 0h8l4 4v8l-4 4H4l-4-4V4zM7.1 3.6 3.9 12h1.9l.6-1.8h3.2l.6 1.8h1.9L8.9 3.6zM8 5.7l1.1 3H6.9z";

const strokes = {
  overview: "M2.5 7 8 2.5 13.5 7v6.5h-11z",
  board: "M2.5 2.5h11v11h-11zM6.2 2.5v11M9.8 2.5v11",
  door: "M4 13.5v-11h8v11M2 13.5h12M9.6 8.3v.1",
  constats: "M8 10a4 4 0 1 0 0-8 4 4 0 0 0 0 8M5.7 9.4 5 14l3-1.5 3 1.5-.7-4.6",
  items:
    "M4 5.5v8M4 5.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3M12 10.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3V6a2 2 0 0 0-2-2H8",
  feedback: "M2.5 3h11v8H7.5L4.5 13.5V11h-2z",
  practices: "M8 4v9.5M8 4C7 3 5 2.7 2 3v9.5c3-.3 5 0 6 1 1-1 3-1.3 6-1V3c-3-.3-5 0-6 1",
  scans: "M2.5 5.5v-3h3M10.5 2.5h3v3M13.5 10.5v3h-3M5.5 13.5h-3v-3M5 8h6",
  me: "M2 12l4-4 2.5 2.5L14 4.5M10.5 4.5H14V8",
  projects: "M2 3.5h4L7.5 5.5H14v7.5H2z",
  connections: "M6 2v3M10 2v3M4 5h8v2.5a4 4 0 0 1-8 0zM8 11.5V14",
  models: "M4 4h8v8H4zM6.5 2v2M9.5 2v2M6.5 12v2M9.5 12v2M2 6.5h2M2 9.5h2M12 6.5h2M12 9.5h2",
  members:
    "M6 7.5a2.3 2.3 0 1 0 0-4.6 2.3 2.3 0 0 0 0 4.6M2 13.5a4 4 0 0 1 8 0M10.7 3.2a2.2 2.2 0 0 1 0 4M12 10a4 4 0 0 1 2 3.5",
  tokens: "M5.5 13.5a3 3 0 1 0 0-6 3 3 0 0 0 0 6M7.7 8.3 13 3M11 5l2 2",
  settings: "M2 5h12M2 11h12M6 3v4M10 9v4",
  account: "M8 8a2.7 2.7 0 1 0 0-5.4A2.7 2.7 0 0 0 8 8M3 14a5 4 0 0 1 10 0",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  yes: "M3.5 8.5l3 3 6-7",
  no: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  unknown: "M5.8 6a2.2 2.2 0 1 1 3.4 1.8C8.4 8.3 8 8.7 8 9.5M8 12v.1",
};

export function Icon({ name }: { name: keyof typeof strokes }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={strokes[name]} />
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
