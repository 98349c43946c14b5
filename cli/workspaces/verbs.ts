import type { Command } from "commander";
import type { ApiClient } from "../platform/client/client.ts";
import { clientFor, show } from "../platform/client/command.ts";
import { declaredVerb } from "../platform/client/declared.ts";
import {
  type ProjectOptions,
  projectCommand,
  projectOf,
  projectPath,
} from "../platform/client/project.ts";
import { CliError } from "../platform/terminal.ts";

type Member = Record<"id" | "name" | "role", string>;
type Token = Record<"id" | "kind" | "name" | "expiresAt" | "token", string> & {
  revokedAt: string | null;
};
type Grants = Record<"judges" | "readers", string[]>;

/** A member's id, from that or from their name. */
async function member(typed: string, client: ApiClient): Promise<string> {
  const all = await Array.fromAsync(client.list<Member>("/members"));
  const found = all.filter(
    ({ id, name }) => id === typed || name.toLowerCase() === typed.trim().toLowerCase(),
  );
  const [only, another] = found;
  if (only && !another) return only.id;
  throw new CliError(
    only
      ? `Several members have that name. Give one's id: ${found.map(({ id }) => id).join(", ")}`
      : `No member "${typed}". \`assay members list\` names them.`,
  );
}

/** A token's id, from that or from the name of one that is not revoked. */
async function token(typed: string, client: ApiClient): Promise<string> {
  if (typed.startsWith("tok_")) return typed;
  const all = await Array.fromAsync(client.list<Token>("/tokens"));
  const found = all.filter(({ name, revokedAt }) => name === typed && !revokedAt);
  const [only, another] = found;
  if (only && !another) return only.id;
  throw new CliError(
    only
      ? `Several tokens have that name. Give one's id: ${found.map(({ id }) => id).join(", ")}`
      : "No working token has that name. `assay tokens list` names them.",
  );
}

function granting(list: keyof Grants, standing: string) {
  return async (typed: string, options: ProjectOptions & { off?: boolean }): Promise<void> => {
    const client = clientFor(options);
    const [id, project] = await Promise.all([member(typed, client), projectOf(client, options)]);
    const held = await client.get<Grants>(projectPath(project));
    const others = held[list].filter((other) => other !== id);
    const changes = { [list]: options.off ? others : [...others, id] };
    show(options, await client.call("PATCH", projectPath(project), changes), () => [
      `${typed} is ${options.off ? "not " : ""}a ${standing} of ${project}.`,
    ]);
  };
}

function memberVerbs(group: Command): void {
  const find = { member };
  const lines = ({ id, name, role }: Member) => [`${name} (${id}) has the role ${role}.`];

  declaredVerb<Member>(group, "list", "listMembers", {
    row: ({ id, name, role }) => ({ member: id, name, role }),
    whenEmpty: "None.",
  });
  declaredVerb(group, "add <name>", "createMember", { lines });
  declaredVerb(group, "set <member>", "updateMember", { find, lines });
  declaredVerb(group, "remove <member>", "removeMember", { find, lines: () => ["Removed."] });
  declaredVerb<{ url: string }>(group, "invite <member>", "inviteMember", {
    find,
    lines: ({ url }) => [url],
  });
  projectCommand(group, "judge <member>", "let a member give verdicts in a project")
    .option("--off", "take that back")
    .action(granting("judges", "judge"));
  projectCommand(group, "reader <member>", "let a reader see a project's constats")
    .option("--off", "take that back")
    .action(granting("readers", "reader"));
}

function tokenVerbs(group: Command): void {
  declaredVerb<Token>(group, "list", "listTokens", {
    row: ({ id, kind, name, expiresAt, revokedAt }) => ({
      token: id,
      kind,
      name,
      expires: revokedAt ? "revoked" : expiresAt,
    }),
    whenEmpty: "None.",
  });
  // The secret stands alone, so that `$(assay tokens create runner)` is the token.
  declaredVerb<Token>(group, "create <kind>", "createToken", {
    find: { member },
    lines: ({ token }) => [token],
  });
  declaredVerb(group, "revoke <token>", "revokeToken", {
    find: { token },
    lines: () => ["Revoked."],
  });
}

export function workspaceVerbs(program: Command): void {
  memberVerbs(program.command("members").description("add people, and say who judges"));
  tokenVerbs(program.command("tokens").description("issue and revoke tokens"));
}
