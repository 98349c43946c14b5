import type { LRParser } from "@lezer/lr";

export type Language = "javascript" | "python" | "go" | "rust" | "java";

export interface Grammar {
  language: Language;
  load(): Promise<LRParser>;
  /** Respells, at the same length, valid code that the grammar refuses. Nodes keep the real text. */
  respell?(text: string): string;
  /**
   * Operators from loosest to tightest, where the grammar, made for highlighting, groups them
   * otherwise than the language does. An underscore stands for an operand.
   */
  precedence?: string[][];
}

const blank = (text: string) => " ".repeat(text.length);
const name = (text: string) => "x".repeat(text.length);
const infix = (operators: string) => operators.split(",").map((operator) => `_ ${operator} _`);
const arithmetic = ["|", "^", "&", "<<,>>,>>>", "+,-", "*,/,%,//,@"].map(infix);

const script = (dialect: string): Grammar => ({
  language: "javascript",
  load: async () => (await import("@lezer/javascript")).parser.configure({ dialect }),
  // `let name!: T`, `catch (e: T)`, `(x): x is T =>`, `[T?]`, and `async <T>() =>`.
  respell: (text) =>
    text
      .replace(/!(?<=\b(?:let|var) \w{1,80}!)(?=:)/g, blank)
      .replace(/: (?<=\bcatch ?\(\w{1,80}: )(?:any|unknown)/g, blank)
      .replace(/(?<=\): |=> )\w{1,80} is /g, blank)
      .replace(/(?<=[\w)>])\?(?=\]|, )/g, blank)
      .replace(/\basync ?</g, (start) => "<".padEnd(start.length)),
  precedence: [
    ["yield _", "yield * _"],
    ["_ ? _ : _"],
    ...["||,??", "&&", "|", "^", "&", "==,!=,===,!=="].map(infix),
    infix("<,<=,>,>=,in,instanceof,as,satisfies"),
    ...arithmetic.slice(3),
    infix("**"),
    ["! _", "- _", "+ _", "~ _", "typeof _", "void _", "delete _", "await _"],
    ["_ suffix"],
  ],
});

const python: Grammar = {
  language: "python",
  load: async () => (await import("@lezer/python")).parser,
  // A bare `yield`, and a number that ends in its point.
  respell: (text) =>
    text
      .replace(/\byield(?= {0,80}(?:[)#\r\n]|$))/g, "YIELD")
      .replace(/\.(?<=\b\d{1,20}\.)(?![\w.])/g, "0"),
  precedence: [
    infix("or"),
    infix("and"),
    ["not _"],
    infix("<,<=,>,>=,==,!=,in,not in,is,is not"),
    ...arithmetic,
    ["- _", "+ _", "~ _"],
    infix("**"),
    ["await _"],
  ],
};

const go: Grammar = {
  language: "go",
  load: async () => (await import("@lezer/go")).parser,
  // The grammar ends no statement after `true` or `false`, and wants a variable before `range`.
  respell: (text) =>
    text
      .replace(/\b(?:true|false)\b/g, (word) => word.toUpperCase())
      .replace(/(?<=\bfor )range\b/g, blank),
  precedence: [
    ...["||", "&&", "<,<=,>,>=,==,!=", "+,-,|,^", "*,/,%,<<,>>,&,&^"].map(infix),
    ["+ _", "- _", "! _", "^ _", "* _", "& _", "<- _"],
    ["_ suffix"],
  ],
};

const rust: Grammar = {
  language: "rust",
  load: async () => (await import("@lezer/rust")).parser,
  precedence: [
    infix("=,+=,-=,*=,/=,%=,|=,&=,^=,<<=,>>="),
    ...["||", "&&", "<,<=,>,>=,==,!="].map(infix),
    ...arithmetic,
    infix("as"),
    ["& _", "& mut _", "- _", "! _", "* _"],
  ],
};

function foldTypeArguments(text: string): string {
  const folded = text.replace(/<(?<=\b[A-Z]\w{0,400}<)[\w ,.?[\]]{1,400}>/g, name);
  return folded === text ? text : foldTypeArguments(folded);
}

const java: Grammar = {
  language: "java",
  load: async () => (await import("@lezer/java")).parser,
  // The grammar reads `>>` as a shift, reserves a module's words, and has no patterns in `case`.
  respell: (text) =>
    foldTypeArguments(text)
      .replace(/\b(?:to|with|uses|provides|requires|exports|opens|transitive)\b/g, name)
      .replace(/(?<=\bcase )[^\n"':;]+/g, (rest) => {
        const label = rest.slice(0, Math.max(0, rest.indexOf(" ->")));
        return name(label) + rest.slice(label.length);
      }),
};

const byExtension = new Map<string, Grammar>([
  ...["js", "mjs", "cjs", "jsx"].map((extension) => [extension, script("jsx")] as const),
  ...["ts", "mts", "cts"].map((extension) => [extension, script("ts")] as const),
  ["tsx", script("ts jsx")],
  ["py", python],
  ["go", go],
  ["rs", rust],
  ["java", java],
]);

export function grammarOf(path: string): Grammar | undefined {
  return byExtension.get(path.slice(path.lastIndexOf(".") + 1));
}
