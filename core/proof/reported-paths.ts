import { basename, join } from "node:path/posix";

const fromMachineRoot = /^(?:\/|[A-Za-z]:|file:)/;

/** What a Go import path has before the folder that its module is likely to lie in. */
const goHost = /^(?:(?:github\.com|gitlab\.com|bitbucket\.org)\/[^/]+|[^/.]+\.[^/]+)\//;

interface Match {
  path: string;
  /** What the report wrote before the repository's own path, if it wrote the whole of that. */
  root?: string;
}

function match(written: string, namesakes: string[]): Match | undefined {
  const reported = written.replace(/^(?:\.\.?\/)+/, "");
  if (namesakes.includes(reported)) return { path: reported };

  if (fromMachineRoot.test(reported) || reported.endsWith(".go")) {
    const endings = namesakes.filter((path) => reported.endsWith(`/${path}`));
    const [path] = endings.toSorted((a, b) => b.length - a.length);
    if (path) return { path, root: reported.slice(0, -path.length) };
  }

  const ending = reported.endsWith(".go") ? reported.replace(goHost, "") : reported;
  const [only, another] = namesakes.filter((path) => path.endsWith(`/${ending}`));
  return only && !another ? { path: only } : undefined;
}

/**
 * Which of the repository's paths each of a report's paths stands for. Tools write them from the
 * machine's root, from one of their source folders, or as Go's import paths. A tie finds nothing.
 */
export function placeReported(
  reported: string[],
  paths: string[],
  sources: string[] = [],
): Map<string, string> {
  const byName = Map.groupBy(paths, (path) => basename(path));
  const folders = sources.map((source) => source.replaceAll("\\", "/"));

  const matches = [...new Set(reported)].flatMap((written) => {
    const path = written.replaceAll("\\", "/");
    const namesakes = byName.get(basename(path));
    if (!namesakes) return [];

    const whole = folders.length === 0 || fromMachineRoot.test(path);
    const readings = whole ? [path] : folders.map((folder) => join(folder, path));
    const [found, ...others] = readings.flatMap((each) => match(each, namesakes) ?? []);
    return found && others.every(({ path }) => path === found.path) ? { written, ...found } : [];
  });

  // `/ci/billing/util.py` ends as `util.py` does, but not where `/ci/` is known to be the root.
  const roots = matches.flatMap(({ root }) => root ?? []);
  const [outermost = ""] = roots.toSorted((a, b) => a.length - b.length);
  const rooted = matches.filter(({ root }) => root === outermost || !root?.startsWith(outermost));
  return new Map(rooted.map(({ written, path }) => [written, path]));
}
