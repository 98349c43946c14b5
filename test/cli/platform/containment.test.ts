import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { openContainment } from "../../../cli/platform/containment/containment.ts";
import { scratchFolder } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

const { contain, unavailable } = await openContainment();
afterEach(() => vi.unstubAllEnvs());

function plant(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o755 });
  }
  return folder;
}

async function shell(script, policy = {}) {
  expect(unavailable).toBeUndefined();
  const cwd = policy.cwd ?? scratchFolder();
  const whole = { cwd, scratch: scratchFolder(), write: [cwd], network: false, ...policy };
  const { argv, env } = await contain(whole, ["/bin/sh", "-c", script]);
  const options = { cwd, env, extendEnv: false, reject: false, all: true };
  return (await execa(argv[0], argv.slice(1), options)).all;
}

test("the home folder shows its toolchains and caches, and none of its credentials", async () => {
  const secrets = [
    ".ssh/id_ed25519",
    ".git-credentials",
    ".config/assay/login.json",
    ".cargo/credentials.toml",
    ".m2/settings.xml",
    ".nvm/versions/node/v22/etc/npmrc",
    ".local/share/keyrings/login",
    "project/config/master.key",
    "go/pkg/mod/cache/vcs/1/config",
  ];
  const home = plant(scratchFolder(), {
    ...Object.fromEntries(secrets.map((path) => [path, "planted"])),
    ".nvm/versions/node/v22/bin/tool": "#!/bin/sh\necho nvm",
    ".cargo/registry/crate": "cargo\n",
    ".m2/repository/jar": "maven\n",
    "go/pkg/mod/module": "go\n",
    "project/bin/yarn": "",
  });
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", `${home}/.nvm/versions/node/v22/bin:${home}/project/bin:${home}:/usr/bin`);
  for (const name of ["CARGO_HOME", "GOPATH", "GOMODCACHE", "NVM_DIR"]) vi.stubEnv(name, undefined);

  const said = await shell(`cd; tool; cat .cargo/registry/crate .m2/repository/jar go/pkg/mod/module
    grep -rl planted .; (echo x > .cargo/registry/crate; echo x > .profile) 2>/dev/null`);
  expect(said).toBe("nvm\ncargo\nmaven\ngo");
  expect(readFileSync(join(home, ".cargo/registry/crate"), "utf8")).toBe("cargo\n");
  expect(existsSync(join(home, ".profile"))).toBe(false);
});

test("a checkout is read without its git configuration or its untracked credentials", async () => {
  const checkout = scratchFolder();
  const repository = createRepository(checkout);
  repository.commit("Start", { ".gitignore": ".env*\nprivate\n", "a.txt": "code\n" });
  repository.git("config", "http.extraheader", "Authorization: planted");
  repository.git("remote", "add", "origin", "https://me:planted@example.com/a.git");
  plant(checkout, { ".env": "planted", "private/.env.local": "planted", ".git/store": "planted" });
  const inner = createRepository(plant(join(checkout, "private/clone"), { ".env": "planted" }));
  inner.git("config", "credential.helper", "planted");

  const script = "git show HEAD:a.txt; git config -l | grep planted; grep -rl planted .; touch b";
  const said = await shell(script, { cwd: checkout, write: [], checkouts: [checkout] });
  expect(said).toMatch(/^code\ntouch: .*Read-only file system$/);
});

test("only the named variables pass, and no other process shows", async () => {
  vi.stubEnv("SOME_TOKEN", "planted");
  const other = execa("sleep", ["600"], { reject: false });
  onTestFinished(() => other.kill());
  const script = `echo $GIVEN; cat /proc/[0-9]*/environ | grep -c 'plant[e]d'; ls /proc/${other.pid}`;
  expect(await shell(script, { variables: { GIVEN: "yes" } })).toMatch(/^yes\n0\nls: /);
});

test.each([
  [false, "port refused\nsocket refused"],
  [true, "port reached\nsocket refused"],
])("with the network %s, a daemon's socket stays out of reach", async (network, expected) => {
  const socket = join(scratchFolder(), "agent.sock");
  const servers = [[0, "127.0.0.1"], [socket]].map((at) =>
    createServer((client) => client.end()).listen(...at),
  );
  onTestFinished(() => servers.map((server) => server.close()));
  await Promise.all(servers.map((server) => once(server, "listening")));

  const tries = (name, at) =>
    `node -e 'net.connect(${at}).on("connect", () => console.log("${name} reached")).on("error", () => console.log("${name} refused"))'`;
  const port = `${servers[0].address().port}, "127.0.0.1"`;
  const script = `${tries("port", port)}; ${tries("socket", JSON.stringify(socket))}`;
  expect(await shell(script, { network })).toBe(expected);
});

test("a link that one command leaves in its home leads the next one nowhere", async () => {
  const [home, scratch, outside] = [scratchFolder(), scratchFolder(), scratchFolder()];
  vi.stubEnv("HOME", plant(home, { ".m2/repository/jar": "maven" }));
  mkdirSync(join(scratch, "home"));
  symlinkSync(outside, join(scratch, "home/.m2"));
  expect(await shell("cat ~/.m2/repository/jar", { scratch })).toBe("maven");
  expect(existsSync(join(outside, "repository"))).toBe(false);
  await expect(shell("true", { scratch, write: [scratch] })).rejects.toThrow(/cannot be made/);
});

test.each([
  ["is missing", {}, /bwrap, which was not found.*apt-get install bubblewrap/],
  [
    "cannot start",
    { bwrap: "#!/bin/sh\necho No permissions >&2; exit 1" },
    /does not work here: No permissions.*user namespaces/,
  ],
  [
    "holds nothing",
    { bwrap: '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"' },
    /could read a hidden file, write to a read-only file, reach other processes, reach the network/,
  ],
])("a sandbox that %s is not trusted", async (_, files, reason) => {
  vi.stubEnv("PATH", plant(scratchFolder(), files));
  expect(await openContainment()).toEqual({ unavailable: expect.stringMatching(reason) });
});
