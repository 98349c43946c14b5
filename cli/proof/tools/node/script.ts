import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "shell-quote";

export interface Manifest {
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  [field: string]: unknown;
}

/** One use of a test tool by a package's `test` script. */
export interface Invocation {
  env: Record<string, string>;
  /** Options for Node itself. */
  nodeArgs: string[];
  args: string[];
}

export function manifestIn(folder: string): Manifest | undefined {
  const path = join(folder, "package.json");
  if (!existsSync(path)) return undefined;
  try {
    return JSON.parse(readFileSync(path, "utf8").trim());
  } catch {
    return undefined;
  }
}

/** The words of each command in a line of shell, without its redirections. */
function commandsOf(line: string): string[][] {
  const commands: string[][] = [[]];
  let redirected = false;
  for (const token of parse(line, process.env)) {
    const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : null;
    const words = commands.at(-1) ?? [];
    if (word !== null) {
      if (!redirected) words.push(word);
    } else if (typeof token === "object" && "op" in token) {
      if (!/[<>]/.test(token.op)) commands.push([]);
      else {
        if (/^[12]$/.test(words.at(-1) ?? "")) words.pop();
        redirected = true;
      }
    }
  }
  return commands;
}

/** The scripts of this same package that a command runs, and what it passes to them. */
function scriptsRunBy(words: string[], names: string[]): { names: string[]; args: string[] } {
  const at = words.findIndex((word) => /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all)$/.test(word));
  const rest = at < 0 ? [] : words.slice(at + 1);
  const elsewhere = /^(-r|-w|-F|-C|--recursive|--filter|--workspaces?|--prefix|--dir)(=|$)/;
  if (rest.some((word) => elsewhere.test(word))) return { names: [], args: [] };

  if (words[at]?.includes("run-")) {
    const matches = (name: string) =>
      rest.some(
        (word) =>
          name === word || (word.endsWith("*") && name.startsWith(word.split("*")[0] ?? "")),
      );
    return { names: names.filter(matches), args: [] };
  }
  const first = rest.findIndex((word) => !word.startsWith("-") && !/^run(-script)?$/.test(word));
  return {
    names: names.filter((name) => name === rest[first]),
    args: rest.slice(first + 1).filter((word) => word !== "--"),
  };
}

/** Every command that `npm test` comes to, through the package's other scripts too. */
export function testCommands({ scripts = {} }: Manifest): string[][] {
  const follow = (name: string, before: string[], after: string[], through: string[]) =>
    commandsOf(scripts[name] ?? "").flatMap((own, index, all): string[][] => {
      const words = [...before, ...own, ...(index === all.length - 1 ? after : [])];
      const others = Object.keys(scripts).filter((other) => !through.includes(other));
      const { names, args } = scriptsRunBy(words, others);
      if (names.length === 0) return [words];

      const settings = words.filter((word) => /^\w+=/.test(word));
      return names.flatMap((next) => follow(next, settings, args, [...through, next]));
    });
  return follow("test", [], [], ["test"]);
}

/** How a command runs a program, if it does, under whatever wrappers. */
export function invocationOf(words: string[], program: RegExp): Invocation | undefined {
  const at = words.findIndex((word) => program.test(word));
  if (at < 0) return undefined;

  const before = words.slice(0, at);
  const node = before.findLastIndex(
    (word, index) => /^(node|tsx)$/.test(word) && !before[index - 1]?.startsWith("-"),
  );
  const loader = before[node] === "tsx" ? ["--import", "tsx"] : [];
  const settings = before.filter((word) => /^\w+=/.test(word)).map((word) => word.split("="));
  return {
    env: Object.fromEntries(settings.map(([name, ...value]) => [name, value.join("=")])),
    nodeArgs: node < 0 ? [] : [...loader, ...before.slice(node + 1)],
    args: words.slice(at + 1),
  };
}
