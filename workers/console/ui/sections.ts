import { admins, authors, everyMember, type Role } from "../../../core/platform/access.ts";

interface SectionLink {
  label: string;
  path: string;
  group: string;
  access: readonly Role[];
}

export const sections = {
  overview: { label: "Overview", path: "", group: "", access: authors },
  board: { label: "Board", path: "/requirements", group: "Build", access: authors },
  door: { label: "The door", path: "/door", group: "Build", access: authors },
  constats: { label: "Sealed work", path: "/constats", group: "Build", access: everyMember },
  items: { label: "Work", path: "/items", group: "Review", access: authors },
  feedback: { label: "Feedback", path: "/feedback", group: "Review", access: authors },
  practices: { label: "Practices", path: "/practices", group: "Review", access: authors },
  scans: { label: "Scans", path: "/scans", group: "Review", access: authors },
  me: { label: "Your practice", path: "/me", group: "Review", access: authors },
  projects: { label: "Projects", path: "/projects", group: "Set up", access: admins },
  connections: { label: "Connections", path: "/connections", group: "Set up", access: admins },
  models: { label: "Models", path: "/models", group: "Set up", access: admins },
  members: { label: "Members", path: "/members", group: "Set up", access: admins },
  tokens: { label: "Tokens", path: "/tokens", group: "Set up", access: authors },
  settings: { label: "Settings", path: "/settings", group: "Set up", access: admins },
} satisfies Record<string, SectionLink>;

export type Section = keyof typeof sections | "account";
