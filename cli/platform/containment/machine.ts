import { existsSync, globSync, readFileSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { loginPath } from "../client/login.ts";
import { buildsFolder, root } from "../launch/bundle.cjs";
import { isWithin, type Rule, rulesFor } from "./view.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Not all of `/etc` or `/opt`, where services and CI runners keep their keys. */
const system = words(`
  /usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store /snap /sys/devices/system/cpu
  /sys/fs/cgroup /opt/homebrew /home/linuxbrew/.linuxbrew /System/Library /System/Cryptexes
  /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app
  /var/db/timezone /var/select`);
const systemSettings = words(`
  alternatives bash.bashrc ca-certificates chromium* crypto-policies debian_version fonts gai.conf
  group host.conf hosts java* ld.so.* ld-musl* locale.* localtime maven mime.types nsswitch.conf
  os-release passwd pki/ca-trust pki/java pki/tls/cert* profile protocols python* resolv.conf
  services shells ssl/cert* ssl/openssl.cnf terminfo timezone`);
const systemSecrets = words(`
  /usr/etc/npmrc /usr/local/etc/npmrc /usr/local/etc/gitconfig /opt/homebrew/etc/npmrc
  /opt/homebrew/etc/gitconfig /opt/homebrew/var /usr/local/var /usr/src /etc/maven/settings.xml`);

const homeToolchains = words(`
  .nvm .fnm .volta .bun/bin .bun/install/global .deno/bin .pyenv .rbenv .asdf .tool-versions
  .sdkman/candidates .jdks .rustup .virtualenvs .local/pipx .local/share/fnm .local/share/pipx
  .local/share/mise/installs .local/share/uv/python .local/share/uv/tools .local/share/virtualenvs
  .local/share/claude .cache/pypoetry/virtualenvs`);
const homeCaches = words(`
  .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .local/lib .local/share/pnpm
  .cache/node/corepack .cache/ms-playwright`);
/** Hidden even where a folder above them is shown. */
const homeSecrets = words(`
  .ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .gitconfig .npmrc .pypirc
  .config/git .config/gh .config/glab-cli .config/tea .config/gcloud .config/assay .m2/settings.xml
  .m2/settings-security.xml .gradle/gradle.properties .cargo/credentials .cargo/credentials.toml`);

const toolchainFolders = words(`
  JAVA_HOME MAVEN_HOME GOROOT RUSTUP_HOME PYENV_ROOT NVM_DIR VOLTA_HOME ASDF_DATA_DIR VIRTUAL_ENV
  RUNNER_TOOL_CACHE`);
export const passedNames = [
  ...toolchainFolders,
  ...words(`
    PATH USER LOGNAME SHELL TERM TZ LANG CARGO_HOME RUSTUP_TOOLCHAIN GOPATH GOMODCACHE GOCACHE
    GOFLAGS GOTOOLCHAIN PYENV_VERSION`),
];

const programs = words("node python3 python go cargo java mvn git npm pnpm yarn uv claude codex");
/** Never the whole folder above a `bin`, which may be another project or the home folder. */
const partsOfInstall = words(`
  bin lib lib64 libexec include boot conf jmods release pkg VERSION go.env pyvenv.cfg`);
const secretsOfInstall = ["etc/npmrc", "conf/settings.xml", "pip.conf", ".condarc"];

export function searchPath(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => resolve(folder));
}

/** Maven does not start on settings that are empty. */
function secretRule(path: string): Rule {
  if (basename(path) !== "settings.xml") return { path, access: "hide" };
  return { path, access: "replace", text: "<settings/>", harmless: false };
}

/** A program, with the installation that it is part of. */
export function programRules(program: string): Rule[] {
  if (!existsSync(program)) return [];
  const real = realpathSync.native(program);
  const packages = real.indexOf(`${sep}node_modules${sep}`);
  if (packages >= 0) return rulesFor("read", [join(real.slice(0, packages), "node_modules")]);
  if (basename(dirname(real)) !== "bin") return rulesFor("read", [real]);

  const parts = [...partsOfInstall, ...(existsSync(join(real, "../../go.env")) ? ["src"] : [])];
  const inInstall = (name: string): string => join(real, "../..", name);
  return [
    ...rulesFor("read", parts.map(inInstall)),
    ...secretsOfInstall.map(inInstall).map(secretRule),
  ];
}

/** Cargo finds its cache by the mirror that is named here. */
function cargoSettings(cargo: string): string[] {
  const file = join(cargo, "config.toml");
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  return /token|secret|password|\[env|@/i.test(text) ? [] : [file];
}

/** Assay's own program, without what a clone of it may hold beside that. */
function assayRules(): Rule[] {
  const installedIn = /^.*?\/node_modules(?=\/)/.exec(root) ?? [];
  const own = [...manifest.files, "package.json", "tsconfig.json", "node_modules"];
  return [
    ...rulesFor("read", [...installedIn, ...own.map((name) => resolve(root, name))]),
    ...programRules(process.execPath),
    { path: buildsFolder, access: "cache", readable: false },
  ];
}

/** The system, the toolchains and the package caches, without their credentials. */
export function machineRules(home: string): Rule[] {
  const { env } = process;
  const inHome = (name: string): string => join(home, name);
  const cargo = env.CARGO_HOME || inHome(".cargo");
  const goPath = env.GOPATH?.split(delimiter)[0] || inHome("go");
  const goModules = env.GOMODCACHE || join(goPath, "pkg/mod");
  const named = toolchainFolders.flatMap((name) => env[name] || []);
  const commands = searchPath().filter((folder) =>
    /^(?:\.?bin|sbin|shims)$/.test(basename(folder)),
  );
  const caches = [
    ...homeCaches.map(inHome),
    join(cargo, "registry"),
    join(cargo, "git"),
    goModules,
  ];
  const found = programs.flatMap(
    (name) =>
      searchPath()
        .map((folder) => join(folder, name))
        .find(existsSync) ?? [],
  );
  const nvm = env.NVM_DIR || inHome(".nvm");
  const secrets = [
    ...systemSecrets,
    ...homeSecrets.map(inHome),
    ...named.flatMap((folder) => secretsOfInstall.map((name) => resolve(folder, name))),
    ...globSync("versions/node/*/etc/npmrc", { cwd: nvm }).map((path) => resolve(nvm, path)),
    // Clones of private modules, whose remotes may hold a password.
    join(goModules, "cache/vcs"),
    loginPath(),
  ];

  return [
    ...rulesFor("read", [
      ...system,
      ...globSync(systemSettings.map((name) => `/etc/${name}`)),
      ...homeToolchains.map(inHome),
      ...named.map((folder) => resolve(folder)).filter((folder) => !isWithin(home, folder)),
      ...commands,
      ...cargoSettings(cargo),
    ]),
    ...found.flatMap(programRules),
    ...assayRules(),
    ...caches.map((path): Rule => ({ path, access: "cache", readable: true })),
    { path: env.GOCACHE || inHome(".cache/go-build"), access: "cache", readable: false },
    ...secrets.map(secretRule),
  ];
}

/** What a shell and the toolchains need. None is a credential. */
export function machineEnvironment(): Record<string, string> {
  const set = Object.entries(process.env).filter(
    ([name]) => passedNames.includes(name) || name.startsWith("LC_"),
  );
  return Object.fromEntries(set) as Record<string, string>;
}
