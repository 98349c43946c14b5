import { SaxesParser } from "saxes";
import { witnessLimits } from "../../platform/limits.ts";
import type { Steps } from "../../platform/steps.ts";
import { UnreadableReport } from "./report.ts";

export type Attributes = Record<string, string | undefined>;

/** One XML format. It sees each element once, and no tree is ever built. */
export interface XmlFormat<Report> {
  /** Return true to be given the element's text when it closes. */
  open(name: string, attributes: Attributes, parent: string | undefined): boolean;
  close(name: string, text: string): void;
  end(): Report;
}

/** Test tools copy terminal colours into their reports, raw or as `&#27;`, which XML forbids. */
function isStrayCharacter(message: string, before: string): boolean {
  if (message.endsWith("disallowed character.")) return true;
  return message.endsWith("malformed character entity.") && /&#(?:x[\da-f]+|\d+);$/i.test(before);
}

const longestReference = 12;

/** Reads XML through the format that its root element selects. No entity is expanded or fetched. */
export function* readXml<Report>(
  chunks: Iterable<string>,
  formatFor: (root: string) => XmlFormat<Report> | undefined,
): Steps<Report> {
  const parser = new SaxesParser();
  const open: string[] = [];
  let format: XmlFormat<Report> | undefined;
  let wantedAtDepth = -1;
  let text = "";
  let ending = false;
  let recent = "";
  let written = 0;
  let attributes = 0;

  const collect = (part: string): void => {
    if (wantedAtDepth >= 0) text += part;
  };
  parser.on("cdata", collect);
  parser.on("text", collect);

  // An error handler would be given a new Error, with its stack, for each stray character.
  parser.fail = (fault) => {
    const at = recent.length - (written - parser.position);
    if (isStrayCharacter(fault, recent.slice(Math.max(0, at - longestReference), at)))
      return parser;
    // A script may print a line of its own after a whole report.
    if (format && open.length === 0 && fault === "text data outside of root node.") return parser;
    const { message } = parser.makeError(fault);
    const trouble = ending ? "is cut short" : "is not well-formed";
    throw new UnreadableReport(
      "report_malformed",
      `the XML ${trouble} at ${message.slice(0, 200)}`,
    );
  };

  parser.on("doctype", (doctype) => {
    if (!doctype.includes("<!ENTITY")) return;
    throw new UnreadableReport("report_malformed", "the XML declares entities, which are not read");
  });

  parser.on("attribute", () => {
    if (++attributes <= witnessLimits.xmlAttributes) return;
    const detail = `an element has more than ${witnessLimits.xmlAttributes} attributes`;
    throw new UnreadableReport("report_too_large", detail);
  });

  parser.on("opentag", (tag) => {
    attributes = 0;
    const name = tag.name.slice(tag.name.indexOf(":") + 1);
    format ??= formatFor(name);
    if (!format) {
      const root = name.slice(0, 60);
      throw new UnreadableReport("report_unknown", `no known report has the root <${root}>`);
    }
    if (open.length >= witnessLimits.xmlDepth) {
      const detail = `the XML nests more than ${witnessLimits.xmlDepth} elements deep`;
      throw new UnreadableReport("report_too_large", detail);
    }

    if (format.open(name, tag.attributes, open.at(-1))) wantedAtDepth = open.length;
    open.push(name);
  });

  parser.on("closetag", () => {
    const name = open.pop() ?? "";
    const wanted = wantedAtDepth === open.length;
    format?.close(name, wanted ? text : "");
    if (!wanted) return;
    wantedAtDepth = -1;
    text = "";
  });

  for (const chunk of chunks) {
    recent = recent.slice(-longestReference) + chunk;
    written += chunk.length;
    parser.write(chunk);
    yield;
  }
  ending = true;
  parser.close();

  if (!format) throw new UnreadableReport("report_malformed", "the XML holds no element");
  return format.end();
}

/** V8 keeps a whole chunk of the file alive for as long as any slice of it is. This makes a copy. */
export function copied(text: string): string {
  return ` ${text}`.slice(1);
}

export function requireValues(values: number): void {
  if (values <= witnessLimits.reportValues) return;
  const detail = `the report has more than ${witnessLimits.reportValues} values`;
  throw new UnreadableReport("report_too_large", detail);
}

export function requireRoom(entries: number): void {
  if (entries <= witnessLimits.reportEntries) return;
  const detail = `the report has more than ${witnessLimits.reportEntries} entries`;
  throw new UnreadableReport("report_too_large", detail);
}

const chunkBytes = 128 * 1024;

/** As XML has it: a byte order mark, else a declared single-byte encoding, else UTF-8. */
function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const opening = String.fromCharCode(...bytes.subarray(0, 100));
  return (
    /^<\?xml[^>]*encoding=["'](iso-8859-1|windows-125[0-8])["']/i.exec(opening)?.[1] ?? "utf-8"
  );
}

/** The text in pieces, so that a large report is never held as bytes and as text at once. */
export function* chunksOf(bytes: Uint8Array): Generator<string> {
  const decoder = new TextDecoder(encodingOf(bytes));
  for (let start = 0; start < bytes.length; start += chunkBytes) {
    const stream = start + chunkBytes < bytes.length;
    const text = decoder.decode(bytes.subarray(start, start + chunkBytes), { stream });
    yield start === 0 ? text.trimStart() : text;
  }
}

export function textOf(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}
