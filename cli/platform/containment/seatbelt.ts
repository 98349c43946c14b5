import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isWithin, type Rule, type Sandbox, type View } from "./view.ts";

/** No service that holds a credential or starts a program is named: not the keychain, nor launchd. */
const always = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))`;

const online = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))`;

function lineOf(rule: Rule): string {
  const place = `(subpath ${JSON.stringify(rule.path)})`;
  if (rule.access === "write") return `(allow file-read* file-write* ${place})`;
  const shown = rule.access === "replace" ? rule.harmless : rule.access !== "hide";
  return `(deny file-write* ${place}) (${shown ? "allow" : "deny"} file-read-data ${place})`;
}

/** Nothing can be mounted over the home folder, so the one that stands in links to what is shown. */
function linkHome({ rules, home, scratch }: View): void {
  for (const { path, access } of rules) {
    const link = join(scratch, "home", relative(home, path));
    if (access === "hide" || !isWithin(path, home) || existsSync(link)) continue;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(path, link);
  }
}

/** macOS's own sandbox. The last line of a profile that matches is the one that holds. */
export function seatbelt(program: string): Sandbox {
  return {
    overlays: false,
    start(view, argv) {
      const own = { HOME: join(view.scratch, "home"), TMPDIR: join(view.scratch, "tmp") };
      if (!existsSync(join(view.scratch, "linked"))) linkHome(view);
      mkdirSync(join(view.scratch, "linked"), { recursive: true });

      const profile = [
        always,
        view.network ? online : "",
        ...view.rules.map(lineOf),
        ...Object.values(own).map((path) => lineOf({ path, access: "write" })),
        `(allow network* (subpath ${JSON.stringify(own.TMPDIR)}))`,
      ];
      return { argv: [program, "-p", profile.join("\n"), ...argv], env: own };
    },
  };
}
