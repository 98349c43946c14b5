import {
  cpSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { Command } from "commander";
import { execa } from "execa";
import { expect, test } from "vitest";
import { launcher, root } from "../../cli/platform/launch/build.js";
import { addVerbs } from "../../cli/verbs.ts";
import manifest from "../../package.json" with { type: "json" };
import { scratchFolder } from "../support/cli.ts";

test("the command is built again after any edit to what it imports, and only then", async () => {
  const copy = scratchFolder();
  mkdirSync(join(copy, "cli"));
  cpSync(join(launcher, ".."), join(copy, relative(root, launcher), ".."), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
  writeFileSync(join(copy, "package.json"), '{"type": "module"}');
  writeFileSync(join(copy, "cli/main.ts"), 'import "../word.ts";');
  const word = join(copy, "word.ts");
  const said = async () =>
    (await execa(process.execPath, [join(copy, relative(root, launcher))])).stdout;
  const record = () => readFileSync(join(copy, ".build/cli.json"), "utf8");

  writeFileSync(word, 'console.log("one");');
  expect(await said()).toBe("one");
  const first = record();
  expect(await said()).toBe("one");
  expect(record()).toBe(first);

  const { atime, mtime } = statSync(word);
  writeFileSync(word, 'console.log("two");');
  utimesSync(word, atime, mtime);
  expect(await said()).toBe("two");
});

test("each verb loads its own group and no other", async () => {
  const verbsFor = async (typed) => {
    const program = new Command();
    await addVerbs(program, typed);
    return program.commands.flatMap((verb) => [verb.name(), ...verb.aliases()]);
  };
  const all = await verbsFor("--help");

  for (const name of all) {
    const loaded = await verbsFor(name);
    expect(loaded).toContain(name);
    expect(loaded.length, name).toBeLessThan(all.length);
  }
});

test("a package that is both optional and for development has one version", () => {
  const { optionalDependencies: optional, devDependencies: development } = manifest;
  expect({ ...optional, ...development }).toEqual({ ...development, ...optional });
});
