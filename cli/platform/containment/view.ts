import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";

/** What a contained command finds at a path. The rule with the longest path holds. */
export type Rule =
  | { path: string; access: "read" | "write" | "hide" }
  /** It may seem to write here, and nothing is kept. `readable`: of use even where it cannot. */
  | { path: string; access: "cache"; readable: boolean }
  /** A file that reads as `text`. `harmless`: the real one may be shown instead. */
  | { path: string; access: "replace"; text: string; harmless: boolean };

/** All that a command can reach, for one system's sandbox to enforce. */
export interface View {
  /** By real path, outer folders first. */
  rules: Rule[];
  /** Paths that were named through a symbolic link, with where they lead. */
  links: [path: string, target: string][];
  /** The user's home, by its real path. */
  home: string;
  /** Holds `home` and `tmp`, which stand in for the user's. */
  scratch: string;
  cwd: string;
  network: boolean;
  grace: boolean;
}

export interface Sandbox {
  /** Whether it can let a command write over a cache and keep none of it. */
  overlays: boolean;
  start(view: View, argv: string[]): { argv: string[]; env: Record<string, string> };
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function rulesFor(access: "read" | "write" | "hide", paths: string[]): Rule[] {
  return paths.map((path) => ({ path, access }));
}

export function ruleAt(rules: Rule[], path: string): Rule | undefined {
  return rules.findLast((rule) => isWithin(path, rule.path));
}

/** Drops what is not there, and what an outer rule already says. Of two for one path, the later holds. */
export function resolveRules(named: Rule[]): Pick<View, "rules" | "links"> {
  const real = new Map<string, Rule>();
  const linked = new Map<string, string>();
  for (const rule of named.filter(({ path }) => existsSync(path))) {
    const path = realpathSync.native(rule.path);
    real.set(path, { ...rule, path });
    if (path !== rule.path && rule.access !== "hide") linked.set(rule.path, path);
  }

  const rules: Rule[] = [];
  for (const rule of [...real.values()].sort((a, b) => a.path.length - b.path.length)) {
    if (rule.access !== (ruleAt(rules, rule.path)?.access ?? "hide")) rules.push(rule);
  }
  const links = [...linked].filter(
    ([path]) =>
      (ruleAt(rules, path)?.access ?? "hide") === "hide" &&
      ![...linked.keys()].some((other) => other !== path && isWithin(path, other)),
  );
  return { rules, links };
}
