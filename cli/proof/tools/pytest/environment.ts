import { cpSync, existsSync, globSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { roleOf } from "../../../../core/proof/files.ts";
import type { Site } from "../tool.ts";

const executable = process.platform === "win32" ? "Scripts/python.exe" : "bin/python";

/** Tools that keep a project's environment elsewhere, by the file that shows them to be in use. */
const managers = [
  { lock: "poetry.lock", command: "poetry", args: ["env", "info", "--path"] },
  { lock: "Pipfile", command: "pipenv", args: ["--venv"] },
];

/** The package's folder and each above it, up to the repository's root. */
function upFrom(folder: string): string[] {
  return folder === "" || folder === "." ? [""] : [folder, ...upFrom(dirname(folder))];
}

/** The Pythons that may be the project's, likeliest first. */
export async function* interpreters({ checkout, folder, env }: Site): AsyncGenerator<string> {
  const folders = upFrom(folder).map((each) => join(checkout, each));
  const names = [env.UV_PROJECT_ENVIRONMENT, ".venv", "venv", "env"].flatMap((name) => name || []);
  const homes = folders.flatMap((each) => names.map((name) => resolve(each, name)));
  if (env.VIRTUAL_ENV) homes.push(env.VIRTUAL_ENV);
  yield* homes.map((home) => join(home, executable)).filter((path) => existsSync(path));

  for (const { lock, command, args } of managers) {
    const cwd = folders.find((each) => existsSync(join(each, lock)));
    if (!cwd) continue;
    const asked = await execa(command, args, { cwd, env, extendEnv: false, reject: false });
    if (!asked.failed) yield join(asked.stdout.trim(), executable);
  }
  yield* ["python3", "python"];
}

const neverCode = /^(?:__pycache__|node_modules|\..*)$|\.py[co]$/;
const importable = /\.(?:py|so|pyd|egg-info)$/;

/** Copies what a build left in the checkout for the code to load, such as `_version.py`. */
export async function copyGenerated({ checkout, root, signal }: Site): Promise<void> {
  const listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const { stdout } = await execa("git", listing, { cwd: checkout, cancelSignal: signal });

  for (const path of stdout.split("\0").filter(Boolean)) {
    const [from, to] = [resolve(checkout, path), resolve(root, path)];
    const inPackage = upFrom(dirname(path)).some((each) =>
      existsSync(join(root, each, "__init__.py")),
    );
    const loads = importable.test(from) || existsSync(join(from, "__init__.py"));
    const wanted = inPackage || (loads && existsSync(dirname(to)));
    if (!wanted || existsSync(to) || existsSync(join(from, "pyvenv.cfg"))) continue;
    cpSync(from, to, { recursive: true, filter: (each) => !neverCode.test(basename(each)) });
  }
}

const settings = ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini"];
const ownSettings = ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"];

/** pytest runs `unittest`'s tests too, so any Python project counts. */
export function isPythonProject(checkout: string, folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(checkout, folder, name));
  if ([...ownSettings, ...settings].some(has)) return true;
  // In a folder of tests, that file lists what the project above needs to run them.
  if (has("requirements.txt") && roleOf(`${folder}/`) !== "test") return true;
  if (folder !== "") return false;

  // Python needs no manifest, so tests at the top of a repository are sign enough.
  const tests = ["test_*.py", "*_test.py", "test{,s}/**/{test_*,*_test}.py"];
  const signs = ["conftest.py", "tests/conftest.py", "Pipfile"];
  return signs.some(has) || globSync(tests, { cwd: checkout }).length > 0;
}
