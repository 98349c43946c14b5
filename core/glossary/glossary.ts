import { buildingTerms } from "./building.ts";
import { judgingTerms } from "./judging.ts";
import { reviewingTerms } from "./reviewing.ts";
import { runningTerms } from "./running.ts";

export const glossaryTopics = {
  "People and places": {
    workspace:
      "One team's part of a deployment. Every record belongs to exactly one, and no request crosses to another.",
    member:
      "A person in a workspace: an admin, an author or a reader. Agents hold tokens and are never members.",
    admin:
      "A member who also manages the workspace's people, connections, models, practices and settings.",
    author:
      "A member who writes and approves requirements, and reads the workspace's work and reviews.",
    reader:
      "A member who sees only the constats, with their evidence, of the projects granted, and changes nothing.",
    judge:
      "A member who may give verdicts in one project. It is granted project by project, apart from the role.",
    operator:
      "Whoever holds the deployment's admin token. They create workspaces, and start as the admin of each.",
    connection: "The credentials and the webhook address for one account at a forge.",
    forge: "The service that hosts a repository: GitHub, GitLab or Gitea.",
    project: "One repository, with its lanes, judges and review scope.",
    token:
      "A secret that lets a program act in one workspace: as a member, a runner, a reporter or one attempt.",
    passkey: "A key on your own device that signs you in, and that can confirm a verdict.",
  },
  Reviewing: reviewingTerms,
  Building: buildingTerms,
  Judging: judgingTerms,
  Running: runningTerms,
} as const;

const { "People and places": peopleTerms } = glossaryTopics;

/** Every word that Assay gives a meaning of its own. The console and the manual both read this. */
export const glossary = {
  ...peopleTerms,
  ...reviewingTerms,
  ...buildingTerms,
  ...judgingTerms,
  ...runningTerms,
};
export type TermName = keyof typeof glossary;

/** The text of `docs/glossary.md`. */
export function glossaryMarkdown(): string {
  const tables = Object.entries(glossaryTopics).map(([topic, terms]) => {
    const rows = Object.entries(terms).map(([term, meaning]) => `| ${term} | ${meaning} |`);
    return [`## ${topic}`, "", "| Term | Meaning |", "| --- | --- |", ...rows].join("\n");
  });
  const lead =
    "Each word has one meaning in the code, the API and the console, which serves this page at `/glossary`.";
  return `${["# Glossary", lead, ...tables].join("\n\n")}\n`;
}
