import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const joined = (count, make) => times(count, make).join("");

const linesPerUnit = 100;

/** Reports on so many units. A unit is a source file of 100 lines, or a class of ten tests. */
export const reports = {
  JaCoCo(units) {
    const line = (at) =>
      `<line nr="${at + 1}" mi="${at % 5 ? 0 : 3}" ci="${at % 5}" mb="0" cb="0"/>`;
    const unit = (at) =>
      `<package name="shop/part${at}"><sourcefile name="Unit${at}.java">${joined(linesPerUnit, line)}</sourcefile></package>`;
    return `<?xml version="1.0"?><report name="shop">${joined(units, unit)}</report>`;
  },

  "Go profile"(units) {
    const block = (unit, at) =>
      `example.com/shop/part${unit}/unit.go:${2 * at + 1}.20,${2 * at + 2}.3 1 ${at % 5}\n`;
    return `mode: count\n${joined(units, (unit) => joined(linesPerUnit / 2, (at) => block(unit, at)))}`;
  },

  TRX(units) {
    const idOf = (at) => `00000000-0000-4000-8000-${String(at).padStart(12, "0")}`;
    const failure =
      "<Output><ErrorInfo><Message>Assert.Equal() Failure</Message></ErrorInfo></Output>";
    const result = (at) =>
      `<UnitTestResult testId="${idOf(at)}" testName="Case${at}" duration="00:00:00.01" outcome="${at % 50 ? "Passed" : "Failed"}">${at % 50 ? "" : failure}</UnitTestResult>\n`;
    const definition = (at) =>
      `<UnitTest name="Case${at}" id="${idOf(at)}"><TestMethod className="Shop.Unit${Math.floor(at / 10)}" name="Case${at}"/></UnitTest>\n`;
    return `<?xml version="1.0"?><TestRun><Results>${joined(10 * units, result)}</Results><TestDefinitions>${joined(10 * units, definition)}</TestDefinitions></TestRun>`;
  },
};

export function reportFile(text) {
  const path = join(scratchFolder(), "report");
  writeFileSync(path, text);
  return path;
}

/** A repository with ten sections of rules, 4 KB, in each of its folders, whose last commit changes them all. */
export function ruledRepository(folders) {
  const section = (folder, at) =>
    `## Subject ${at}\n\nThis part of the shop keeps the records of kind ${folder}.${at}, which other parts read when an order is placed, changed or paid for. It has grown over the years, and [its notes](#subject-${at}) say why.\n\n- Always pass \`clock${at}\` in, and never read the time.\n- Do not import from \`part${folder + 1}/inner${at}\`.\n- Tests must name the rule that they prove.\n\n\`\`\`js\nconst total = price(order, clock${at});\n\`\`\`\n\n`;
  const each = (file) => Object.fromEntries(times(folders, file));
  const repository = createRepository();
  repository.commit(
    "Write the rules",
    each((at) => [`part${at}/AGENTS.md`, joined(10, (index) => section(at, index))]),
  );
  repository.commit(
    "Price each part",
    each((at) => [`part${at}/price.js`, `export const price = (count) => count * ${at};\n`]),
  );
  return repository.folder;
}
