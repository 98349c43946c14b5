import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { wire } from "../../core/proof/breaks/wire.ts";
import { scratchFolder } from "../support/cli.ts";

/** Code with no more brackets than chance gives it. `t` notes its argument, and returns it. */
const { statements } = fc.letrec((tie) => {
  const deep = (leaf, ...forms) => fc.oneof({ maxDepth: 3 }, leaf, ...forms);
  const spaced = (...parts) => fc.tuple(...parts).map((words) => words.join(" "));
  const one = fc.constantFrom;
  return {
    number: deep(
      one("a", "b", "t(a)", "t(b + 2)", "-a"),
      spaced(tie("number"), one("+", "-", "*", "%"), tie("number")),
      tie("number").map((inner) => `t(${inner})`),
      tie("number").map((inner) => `(${inner})`),
    ),
    truth: deep(
      spaced(tie("number"), one("<", "<=", ">", ">=", "==", "!="), tie("number")),
      spaced(tie("truth"), one("&&", "||"), tie("truth")),
      tie("truth").map((inner) => `!(${inner})`),
    ),
    statements: fc.tuple(tie("truth"), tie("number"), tie("truth"), tie("number"), tie("number")),
  };
});

const braces = ([first, added, second, early, result]) => `
  if (${first}) {
    a += ${added};
  } else if (${second}) {
    t(b);
    return ${early};
  }
  return ${result};
}`;

/** Each program prints, for every `[function, switch]`, one line of results and calls to `t`. */
const languages = {
  "main.cjs": {
    command: "node main.cjs",
    define: (parts) => `function NAME(a, b) {${braces(parts)}`,
    program: (functions, runs) => `let on, log;
      globalThis.__assayOn = (id) => id === on;
      const t = (n) => (log.push(n), n);
      ${functions}
      for (const [f, id] of [${runs.map(([name, id]) => `[${name}, ${id}]`)}]) {
        [on, log] = [id, []];
        for (let n = 0; n < 25; n++) log.push(f(n % 5 - 2, Math.floor(n / 5) - 2));
        console.log(log.join());
      }`,
  },
  "main.py": {
    command: "python3 main.py",
    define: ([first, added, second, early, result]) =>
      `def NAME(a, b):\n if ${first}:\n  a += ${added}\n elif ${second}:\n  t(b)\n  return ${early}\n return ${result}\n`
        .replaceAll("&&", "and")
        .replaceAll("||", "or")
        .replaceAll("!(", "not ("),
    program: (functions, runs) =>
      [
        "def __assay_on__(id): return id == on",
        "def t(n): log.append(n); return n",
        functions,
        `for f, on in [${runs.map(([name, id]) => `(${name}, ${id})`)}]:`,
        " log = []",
        " for n in range(25):",
        "  try: log.append(f(n % 5 - 2, n // 5 - 2))",
        "  except ZeroDivisionError: log.append('!')",
        " print(log)",
      ].join("\n"),
  },
  "main.go": {
    command: "go run main.go",
    define: (parts) => `func NAME(a, b int) int {${braces(parts)}`,
    program: (functions, runs) => `package main
      import "fmt"
      var on int
      func assayOn(id int) bool { return id == on }
      func t(n int) int { fmt.Print(n, ","); return n }
      func call(f func(int, int) int, n int) { defer func() { recover() }(); t(f(n%5-2, n/5-2)) }
      func run(f func(int, int) int, id int) { on = id; for n := 0; n < 25; n++ { call(f, n) }; fmt.Println(".") }
      ${functions}
      func main() { ${runs.map(([name, id]) => `run(${name}, ${id})`).join("; ")} }`,
  },
  "main.rs": {
    command: "rustc --cap-lints allow main.rs && ./main",
    define: (parts) => `fn NAME(mut a: i64, b: i64) -> i64 {${braces(parts)}`,
    program: (functions, runs) => `static mut ON: u32 = 0;
      mod __assay { pub fn on(id: u32) -> bool { unsafe { id == crate::ON } } }
      fn t(n: i64) -> i64 { print!("{},", n); n }
      fn run(f: fn(i64, i64) -> i64, id: u32) {
        unsafe { ON = id };
        for n in 0..25 { std::panic::catch_unwind(|| t(f(n % 5 - 2, n / 5 - 2))); }
        println!(".");
      }
      ${functions}
      fn main() {
        std::panic::set_hook(Box::new(|_| {}));
        ${runs.map(([name, id]) => `run(${name}, ${id});`).join("")}
      }`,
  },
  "Switch.java": {
    command: "java Switch.java",
    define: (parts) => `class NAME extends Switch { static int f(int a, int b) {${braces(parts)} }`,
    program: (functions, runs) => `package assay;
      public class Switch {
        static int id;
        static StringBuilder log = new StringBuilder();
        static boolean on(int asked) { return asked == id; }
        static int t(int n) { log.append(n + ","); return n; }
        static void run(java.util.function.IntBinaryOperator f, int on) {
          id = on;
          for (int n = 0; n < 25; n++) {
            try { t(f.applyAsInt(n % 5 - 2, n / 5 - 2)); } catch (ArithmeticException e) {}
          }
          log.append(".\\n");
        }
        public static void main(String[] none) {
          ${runs.map(([name, id]) => `run(${name}::f, ${id});`).join("")}
          System.out.print(log);
        }
      }
      ${functions}`,
  },
};

test.each(Object.entries(languages))(
  "in %s, wired code acts as the original, and with a break on as its plain replacement",
  async (path, { command, define, program }) => {
    const functions = [];
    const pairs = [];
    const declare = (text) => {
      functions.push(text.replace("NAME", `f${functions.length}`));
      return `f${functions.length - 1}`;
    };

    for (const text of (await fc.sample(statements, 5)).map(define)) {
      const wired = await wire(path, text, [1, 2, 3, 4, 5, 6, 7, 8], { firstId: 1 });
      expect(wired.unwired).toEqual([]);

      const name = declare(wired.text);
      const unbroken = { id: 0, start: 0, end: 0, replacement: "" };
      for (const { id, start, end, replacement } of [unbroken, ...wired.breaks]) {
        const plain = text.slice(0, start) + replacement + text.slice(end);
        pairs.push({
          text,
          plain,
          runs: [
            [name, id],
            [declare(plain), 0],
          ],
        });
      }
    }
    expect(pairs.length).toBeGreaterThan(50);

    const cwd = scratchFolder();
    const runs = pairs.flatMap((pair) => pair.runs);
    writeFileSync(join(cwd, path), program(functions.join("\n"), runs));
    const { stdout } = await execa(command, { cwd, shell: true, lines: true });

    expect(stdout).toHaveLength(runs.length);
    for (const [index, { text, plain }] of pairs.entries()) {
      expect(stdout[2 * index], `${text}\nas\n${plain}`).toBe(stdout[2 * index + 1]);
    }
  },
);
