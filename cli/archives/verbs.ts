import type { Command } from "commander";
import { type ClientOptions, clientCommand, clientFor } from "../client/command.ts";

export function archivesVerbs(program: Command): void {
  const workspace = program
    .command("workspace")
    .description("move a workspace between deployments, with the admin token");

  clientCommand(workspace, "export <file>", "write all of a workspace but its credentials").action(
    async (file: string, options: ClientOptions) => {
      const { exportWorkspace } = await import("./archive.ts");
      await exportWorkspace(clientFor(options), file);
      console.log(`Wrote ${file}.`);
    },
  );

  clientCommand(
    workspace,
    "import <file>",
    "read an export into a deployment that lacks it",
  ).action(async (file: string) => {
    const { importWorkspace } = await import("./archive.ts");
    // The archive names its own workspace, and an empty deployment has none to be signed in to.
    const slug = await importWorkspace(clientFor({ workspace: "-" }), file);
    console.log(
      `Imported "${slug}", with delivery paused. Give it its credentials and tokens anew.`,
    );
  });
}
