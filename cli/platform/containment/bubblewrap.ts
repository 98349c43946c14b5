import { lstatSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { run } from "../git.ts";
import { isWithin, type Rule, type Sandbox, type View } from "./view.ts";

const isolation = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent"];
const restoringTerm = ["/usr/bin/env", "--default-signal=TERM"];

/** An earlier command may have left a link where a mount goes, and bubblewrap would follow it. */
function clearWay(folder: string, path: string): void {
  let at = folder;
  for (const name of path.split(sep).filter(Boolean)) {
    at = join(at, name);
    const found = lstatSync(at, { throwIfNoEntry: false });
    if (found?.isSymbolicLink()) rmSync(at);
    if (!found?.isDirectory()) return;
  }
}

function mountsOf({ rules, links, home, scratch }: View): string[] {
  const standIns = mkdtempSync(join(scratch, "files-"));
  const mountOf = (rule: Rule, index: number): string[] => {
    const { path, access } = rule;
    if (access === "read") return ["--ro-bind-try", path, path];
    if (access === "write") return ["--bind", path, path];
    if (access === "cache") return ["--overlay-src", path, "--tmp-overlay", path];
    if (statSync(path).isDirectory()) return ["--tmpfs", path];

    const standIn = join(standIns, String(index));
    writeFileSync(standIn, rule.access === "replace" ? rule.text : "");
    return ["--ro-bind", standIn, path];
  };

  const own = Object.entries({ tmp: "/tmp", home }).filter(([, path]) => path !== "/");
  const mounts = [
    ...own.map(([name, path]) => ({ path, words: ["--bind", join(scratch, name), path] })),
    ...rules.map((rule, index) => ({ path: rule.path, words: mountOf(rule, index) })),
    ...links.map(([path, target]) => ({ path, words: ["--symlink", target, path] })),
  ].sort((a, b) => a.path.length - b.path.length);

  for (const [name, folder] of own) {
    for (const { path } of mounts.filter((mount) => isWithin(mount.path, folder)))
      clearWay(join(scratch, name), relative(folder, path));
  }
  return mounts.flatMap(({ words }) => words);
}

/** Overlays need bubblewrap 0.10 and Linux 5.11, and restoring a signal needs GNU's `env`. */
export async function bubblewrap(program: string, emptyFolder: string): Promise<Sandbox> {
  const works = (...words: string[]): Promise<boolean> =>
    run(program, [...isolation, "--ro-bind", "/", "/", ...words, "true"], { env: {} }).then(
      () => true,
      () => false,
    );
  const [overlays, restoresTerm] = await Promise.all([
    works("--overlay-src", emptyFolder, "--tmp-overlay", emptyFolder),
    works(...restoringTerm),
  ]);

  return {
    overlays,
    start(view, argv) {
      // Bubblewrap would end at a SIGTERM to its group, and take the command with it at once.
      const grace = view.grace && restoresTerm;
      const words = [
        ...(grace ? ["/bin/sh", "-c", `trap '' TERM; exec "$@"`, "sh"] : []),
        program,
        ...isolation,
        ...(grace ? [] : ["--new-session"]),
        ...(view.network ? ["--share-net"] : []),
        ...["--proc", "/proc", "--dev", "/dev"],
        ...mountsOf(view),
        ...["--remount-ro", "/", "--chdir", view.cwd, "--"],
        ...(grace ? restoringTerm : []),
        ...argv,
      ];
      return { argv: words, env: { HOME: view.home, TMPDIR: "/tmp" } };
    },
  };
}
