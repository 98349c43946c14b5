import { resumeOutbox } from "../adapters/outbox/records.ts";
import { requirementTextFor } from "../adapters/witness/doors.ts";
import { admins, authors, everyMember } from "../core/platform/access.ts";
import type { Section } from "./console/routing/page.ts";
import type { Subject } from "./console/subject.ts";
import { forgeSubjects } from "./forges/subjects.ts";
import { ledgerSubjects } from "./ledger/subjects.ts";
import { modelSubjects } from "./models/subjects.ts";
import { operationSubjects } from "./operations/subjects.ts";
import { outboxSubjects } from "./outbox/subjects.ts";
import { reviewSubjects } from "./review/subjects.ts";
import { getRequirementWithDoor } from "./witness/door/door.ts";
import { witnessSubjects } from "./witness/subjects.ts";
import { workspaceSubjects } from "./workspaces/subjects.ts";

const areas = [
  workspaceSubjects({ resumeDelivery: resumeOutbox }),
  forgeSubjects,
  modelSubjects,
  outboxSubjects,
  reviewSubjects(requirementTextFor),
  ledgerSubjects(getRequirementWithDoor),
  witnessSubjects,
  operationSubjects,
];

/** In the order of their keys, which is that of the API reference. */
export const subjects: Subject[] = areas
  .flatMap((area) => Object.entries(area))
  .sort(([a], [b]) => (a < b ? -1 : 1))
  .map(([, subject]) => subject);

export const sections: Record<string, Section> = {
  overview: {
    label: "Overview",
    path: "",
    group: "",
    access: authors,
    icon: "M2.5 7 8 2.5 13.5 7v6.5h-11z",
  },
  board: {
    label: "Board",
    path: "/requirements",
    group: "Build",
    access: authors,
    icon: "M2.5 2.5h11v11h-11zM6.2 2.5v11M9.8 2.5v11",
  },
  door: {
    label: "Verdicts",
    path: "/door",
    group: "Build",
    access: authors,
    icon: "M4 13.5v-11h8v11M2 13.5h12M9.6 8.3v.1",
  },
  constats: {
    label: "Sealed work",
    path: "/constats",
    group: "Build",
    access: everyMember,
    icon: "M8 10a4 4 0 1 0 0-8 4 4 0 0 0 0 8M5.7 9.4 5 14l3-1.5 3 1.5-.7-4.6",
  },
  items: {
    label: "Work",
    path: "/items",
    group: "Review",
    access: authors,
    icon: "M4 5.5v8M4 5.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3M12 10.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3V6a2 2 0 0 0-2-2H8",
  },
  feedback: {
    label: "Feedback",
    path: "/feedback",
    group: "Review",
    access: authors,
    icon: "M2.5 3h11v8H7.5L4.5 13.5V11h-2z",
  },
  practices: {
    label: "Practices",
    path: "/practices",
    group: "Review",
    access: authors,
    icon: "M8 4v9.5M8 4C7 3 5 2.7 2 3v9.5c3-.3 5 0 6 1 1-1 3-1.3 6-1V3c-3-.3-5 0-6 1",
  },
  scans: {
    label: "Scans",
    path: "/scans",
    group: "Review",
    access: authors,
    icon: "M2.5 5.5v-3h3M10.5 2.5h3v3M13.5 10.5v3h-3M5.5 13.5h-3v-3M5 8h6",
  },
  me: {
    label: "Your practice",
    path: "/me",
    group: "Review",
    access: authors,
    icon: "M2 12l4-4 2.5 2.5L14 4.5M10.5 4.5H14V8",
  },
  projects: {
    label: "Projects",
    path: "/projects",
    group: "Set up",
    access: admins,
    icon: "M2 3.5h4L7.5 5.5H14v7.5H2z",
  },
  connections: {
    label: "Connections",
    path: "/connections",
    group: "Set up",
    access: admins,
    icon: "M6 2v3M10 2v3M4 5h8v2.5a4 4 0 0 1-8 0zM8 11.5V14",
  },
  models: {
    label: "Models",
    path: "/models",
    group: "Set up",
    access: admins,
    icon: "M4 4h8v8H4zM6.5 2v2M9.5 2v2M6.5 12v2M9.5 12v2M2 6.5h2M2 9.5h2M12 6.5h2M12 9.5h2",
  },
  members: {
    label: "Members",
    path: "/members",
    group: "Set up",
    access: admins,
    icon: "M6 7.5a2.3 2.3 0 1 0 0-4.6 2.3 2.3 0 0 0 0 4.6M2 13.5a4 4 0 0 1 8 0M10.7 3.2a2.2 2.2 0 0 1 0 4M12 10a4 4 0 0 1 2 3.5",
  },
  tokens: {
    label: "Tokens",
    path: "/tokens",
    group: "Set up",
    access: authors,
    icon: "M5.5 13.5a3 3 0 1 0 0-6 3 3 0 0 0 0 6M7.7 8.3 13 3M11 5l2 2",
  },
  settings: {
    label: "Settings",
    path: "/settings",
    group: "Set up",
    access: admins,
    icon: "M2 5h12M2 11h12M6 3v4M10 9v4",
  },
};
