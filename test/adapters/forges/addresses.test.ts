import { expect, test } from "vitest";
import {
  apiUrlOf,
  apiUrlOfSite,
  readAddress,
  withoutPage,
} from "../../../adapters/forges/addresses.ts";
import { filesOfDiff } from "../../../adapters/forges/patches.ts";
import { createRepository } from "../../support/git.ts";

test.each([
  "https://forge.example/acme/shop",
  " https://forge.example/acme/shop/ ",
  "https://forge.example/acme/shop.git",
  "https://me:secret@forge.example/acme/shop.git/",
  "https://forge.example/acme/shop/pull/7/files?diff=split#top",
  "https://forge.example/acme/shop/-/merge_requests/7",
  "git@forge.example:acme/shop.git",
  "ssh://git@forge.example:2222/acme/shop.git",
  "forge.example/acme/shop",
])("%s names the repository acme/shop", (text) => {
  const { site, path } = readAddress(text);
  expect([site, withoutPage("github", path)]).toEqual(["https://forge.example", "acme/shop"]);
});

test.each(["", "acme/shop", "https://forge.example/", "file:///acme/shop"])(
  "%j names none",
  (text) => {
    expect(readAddress(text)).toBeNull();
  },
);

test("an owner's own pages name the owner", () => {
  expect(readAddress("https://forge.example/orgs/acme/repositories").path).toBe("acme");
  expect(readAddress("https://forge.example/groups/acme/web/-/issues").path).toBe("acme/web");
});

test("a GitLab project may be named like another forge's page", () => {
  expect(withoutPage("gitlab", "acme/web/issues")).toBe("acme/web/issues");
});

test("the API's address is worked out from the site's, with or without its path", () => {
  expect(apiUrlOf("github", "https://github.com/")).toBe("https://api.github.com");
  expect(apiUrlOf("github", "https://ghe.example/api/v3/")).toBe("https://ghe.example/api/v3");
  expect(apiUrlOfSite("github", "https://ghe.example")).toBe("https://ghe.example/api/v3");
  expect(apiUrlOf("gitlab", "https://git.example/lab")).toBe("https://git.example/lab/api/v4");
  expect(apiUrlOf("gitea", "https://git.example/api/v1")).toBe("https://git.example/api/v1");
  expect(apiUrlOf("gitea", undefined)).toBeNull();
});

test("a raw diff gives each file's own path, whatever its name or its lines look like", () => {
  const { commit, git } = createRepository();
  commit("Start", { "run.sh": "1\n", "a b/x.txt": "gone\n" });
  git("update-index", "--chmod=+x", "run.sh");
  git("commit", "--message", "Mode");
  git("checkout", "--", ".");
  const tricky = "diff --git a/x b/x\n@@ -1 +1 @@\r+x\n";
  commit("More", { "a b/x.txt": null, 'é "q".txt': tricky, "an empty b/file": "" });

  expect(filesOfDiff(git("diff", "HEAD~2"))).toMatchObject([
    { path: "a b/x.txt", status: "removed", deletions: 1 },
    { path: "an empty b/file", status: "added", patch: "" },
    { path: "run.sh", status: "modified", patch: "" },
    { path: 'é "q".txt', status: "added", additions: 2 },
  ]);
});
