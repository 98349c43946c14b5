import type { Command } from "commander";
import { declaredVerb } from "../platform/client/declared.ts";

type Hook = Record<"id" | "host" | "format" | "secret", string> & { kinds: string[] };

export function noticeVerbs(program: Command): void {
  const group = program
    .command("notices")
    .description("be told of work awaiting verdict and of trouble, in Slack or at any address");

  declaredVerb<Hook>(group, "list", "listNoticeHooks", {
    row: ({ id, host, format, kinds }) => ({ hook: id, host, format, kinds: kinds.join(" ") }),
    whenEmpty: "Notices go nowhere. Add an address with `assay notices add`.",
  });
  declaredVerb<Hook>(group, "add <url>", "createNoticeHook", {
    lines: ({ id, host, secret }) => [
      `Notices now go to ${host}. To send one: assay notices test ${id}`,
      `Signing secret (shown only now): ${secret}`,
    ],
  });
  declaredVerb<{ sent: boolean; detail: string }>(group, "test <hook>", "testNoticeHook", {
    lines: ({ detail }) => [detail],
    wentWell: ({ sent }) => sent,
  });
  declaredVerb(group, "remove <hook>", "removeNoticeHook", { lines: () => ["Removed."] });
}
