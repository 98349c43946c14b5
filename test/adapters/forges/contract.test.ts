import { describe } from "vitest";
import { startGitHub } from "../../servers/github.ts";
import { startGitLab } from "../../servers/gitlab.ts";
import { forgeContract } from "./contract.ts";
import { loopbackWorld } from "./loopback.ts";

// Gitea passes the same suite, against a real server, in `test/gitea`.

describe("GitHub with a token", () => {
  forgeContract(async () => loopbackWorld(await startGitHub()));
});

describe("GitHub as an app", () => {
  forgeContract(async () => loopbackWorld(await startGitHub(), { asApp: true }));
});

describe("GitLab", () => {
  forgeContract(async () => loopbackWorld(await startGitLab(), { path: "acme/web/shop" }));
});
