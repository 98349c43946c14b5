import { type Found, isReference, looksChosen, looksLikeWords, looksRandom } from "./values.ts";

const keyword = /pass|pw|secret|token|key|auth|cred|pepper|[_.]pat\b/gi;
const nameCharacter = /[\w.-]/;
const nameCharacters = 60;
const valueCharacters = 2000;
/** A value that is turned down is searched again for names only if it is this short. */
const rereadCharacters = 80;

const qualifier =
  "(?: (?:base|value|string|str|data|b64|base64|hex|raw|plain|text|prod|production|live|staging|dev|old|new|v?\\d{1,2})){0,2}$";
const passwordName = new RegExp(
  `(?:pass ?(?:w(?:or)?d|phrase)|pwd|(?:^| |require|ssh|store|key)pass|(?:^| |bind|root)pw)s?${qualifier}`,
);
const secretName = new RegExp(
  `(?:secret|token|(?:api|app|access|secret|private|priv|auth|sign|signing|encryption|encrypt|crypto|master|license|licence|client|account|service|subscription|session|shared|admin|consumer|application|hmac|aes|jwt|deploy|webhook|role) ?key|credential|(?:^| )(?:auth|authorization|creds|pat|pepper))s?${qualifier}`,
);
/** `MAILGUN_KEY` may be a secret, and `cache_key` is none. Only a long random value tells. */
const keyName = new RegExp(` key${qualifier}`);
/** These point at a secret, or mark a place in a list. */
const otherName =
  /(?:^| )(?:existing|page|next|prev|continuation|cursor|sync|cache|idempotency|partition|sort|primary|foreign|row|object|storage|translation|hashed|encrypted|pull|gpg|host|unique|update|client request|checksum) (?:\w{1,20} )?(?:secret|token|key|password)s?$|public key token$/;

export function isPasswordName(name: string): boolean {
  return passwordName.test(name);
}

export function isPlainKeyName(name: string): boolean {
  return keyName.test(name) && !secretName.test(name);
}

const closing = /(?:\\?["'`])?(?:\]|\[\d{0,4}\]|\))?/.source;
const typed = /(?:[ \t]{0,4}:[ \t]{0,4}&?(?:'static )?[\w.<>[\]?|]{1,30}| string| \[\]byte)?/
  .source;
const gap = /[ \t]{0,40}/.source;
const wrapper = /(?:(?:new )?(?:[\w.:]{1,40}|\[\]byte)\(|\[|\(|[bruf@L](?=["']))?/.source;

/** What may stand between a name and a value in quotes. */
const beforeQuoted = new RegExp(
  `(?:${[
    // name = "…", name: Type = "…", name == "…", env.NAME || "…", perhaps on the next line
    `${closing}${typed}${gap}(?:[:?!|]?={1,3}>?|:|<-|\\|\\||\\?[?:]|or )${gap}(?:\\r?\\n${gap})?${wrapper}`,
    // define("NAME", "…"), setName("…"), PASSWORD '…'
    `["'],${gap}(?:default ?[=:] ?)?|\\(|[ \\t]{1,40}`,
    // key="Name" value="…", and a Terraform variable's default
    `["'] {1,8}value=|" \\{[^{}]{0,200}?default${gap}=${gap}`,
    // name: NAME, then value: "…"
    `["']?,?\\s{1,40}"?value"?: `,
  ].join("|")})(\\\\?["'\`])`,
  "y",
);

/** What may stand between a name and a value without quotes. */
const beforeBare =
  /(?<tight>=|:-)|[ \t]{0,40}[:?]?=[ \t]{0,40}|:[ \t]{1,40}(?:[|>]-?\r?\n[ \t]{1,40})?|["']?\r?\n[ \t]{1,40}value: |(?<tag>>(?:<!\[CDATA\[)?|<\/key>\s{0,40}<string>)|(?<spaced>[ \t]{1,40})/y;
const bareValue = /[^\s"'`]{1,2000}/y;
/** Where a space alone assigns: an option, a Dockerfile, `.netrc`, and a daemon's settings. */
const assignsBySpace = /(?:(?:^|\n)[ \t]{0,20}(?:(?:ENV|ARG|set|setenv) )?|login \S{1,60} | --?)$/;
const expression =
  /^[&*!@$:]{0,2}[A-Za-z_][\w.]{0,80}(?:[([<{]|\.#|::|->|[?!]\.|[?!]?[,;)]{1,3}$|!$)/;
const aloneOnLine = /(?:^|\n)[ \t-]{0,40}(?:export )?$/;
const setter =
  /(?:^|\.)(?:set|with|use|)(?:_?(?:password|api_?key|secret|token))$|(?:^|\.)(?:set|with)\w{1,40}$/i;

function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .replace(/[_.-]+/g, " ")
    .trim()
    .toLowerCase();
}

/** The name in lower-case words, or nothing if it is not a secret's. */
function secretNameOf(written: string): string {
  const name = wordsOf(written);
  const named = isPasswordName(name) || secretName.test(name) || keyName.test(name);
  return named && !otherName.test(name) ? name : "";
}

function at(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

interface Value {
  start: number;
  text: string;
  /** Whether the syntax makes it a literal, and not perhaps a variable's name. */
  literal: boolean;
}

function quotedValue(text: string, nameStart: number, nameEnd: number): Value | null {
  const [lead = "", quote] = at(beforeQuoted, text, nameEnd) ?? [];
  if (!quote || (lead.startsWith("(") && !setter.test(text.slice(nameStart, nameEnd)))) return null;

  const start = nameEnd + lead.length;
  const rest = text.slice(start, start + valueCharacters);
  const value = rest.slice(0, Math.max(0, rest.indexOf(quote)));
  // A call's argument and a subscript are as often the name of a setting.
  const literal = /[=:|?]/.test(lead) && !/[([]$/.test(lead.slice(0, -quote.length));
  return value.includes("\n") ? null : { start, text: value, literal };
}

function unquotedValue(text: string, nameStart: number, nameEnd: number): Value | null {
  const lead = at(beforeBare, text, nameEnd);
  const start = nameEnd + (lead?.[0].length ?? 0);
  const whole = lead && at(bareValue, text, start)?.[0];
  if (!whole) return null;

  const { tight, tag, spaced } = lead.groups ?? {};
  const before = text.slice(Math.max(0, nameStart - 80), nameStart);
  const upTo = (end: RegExp) => whole.slice(0, end.exec(whole)?.index);
  if (tag)
    return /<\/|\]\]>/.test(whole) ? { start, text: upTo(/<\/|\]\]>/), literal: false } : null;
  if (spaced && !assignsBySpace.test(before)) return null;
  if (tight === ":-") return { start, text: upTo(/\}/), literal: false };
  if (tight && /[?&;]$/.test(before) && !/=[^;&]{0,80}; ?$/.test(before)) {
    return {
      start,
      text: upTo(/[&)<]/),
      literal: isPasswordName(wordsOf(text.slice(nameStart, nameEnd))),
    };
  }
  if (tight && (/=[^;]{0,80}; ?$/.test(before) || /;[\w ]{1,30}=/.test(whole))) {
    return { start, text: upTo(/;/), literal: true };
  }

  const code = expression.exec(whole)?.[0];
  if (
    code &&
    looksLikeWords(code.replace(/[^\w.]/g, "")) &&
    !(code.endsWith("!") && /\d/.test(code))
  ) {
    return null;
  }
  const inEnvironment = Boolean(tight) && /^[A-Z\d_]+$/.test(text.slice(nameStart, nameEnd));
  const value = whole.replace(/(?:[,;.)\\]|\\n){1,3}$/, "");
  const setting = inEnvironment || (aloneOnLine.test(before) && !/^[/([{-]|[,;]$/.test(whole));
  if (value.startsWith("=") || (!setting && /[()[\]{},;<>|]/.test(value))) return null;
  return { start, text: value, literal: inEnvironment && !/^[A-Z\d_]+$|^[./~]/.test(value) };
}

function holdsSecret(name: string, { text, literal }: Value): boolean {
  if (text.length < 6 || isReference(text) || text.includes("://")) return false;
  if (isPlainKeyName(name)) return text.length >= 20 && looksRandom(text);
  if (looksRandom(text) || (isPasswordName(name) && looksChosen(text))) return true;

  // A label for a password's field is a phrase too, but it has capitals or names the thing.
  if (/\s/.test(text)) {
    const phrase =
      /^[a-z\d]{2,20}(?: [a-z\d]{2,20}){3,11}$/.test(text) &&
      !/pass|secret|\b(?:the|is|not)\b/.test(text);
    return literal && phrase && isPasswordName(name);
  }
  if (text.length < 8)
    return isPasswordName(name) && /^(?=.{0,7}\d)[\w!@#$%]+$/.test(text) && literal;
  if (!/^[!-~]+$/.test(text) && !/\d/.test(text)) return false;
  if (/^\/|^[\d.]+$|^urn:/.test(text) && !(literal && /^\d+$/.test(text))) return false;
  if (literal) return /\d/.test(text) || (isPasswordName(name) && !/password/i.test(text));
  return isPasswordName(name) && /\d/.test(text) && !/[./]|pass|Array|String/i.test(text);
}

/** Values that are assigned to a name such as `password`, in a program, settings or a command. */
export function findAssigned(text: string): Found[] {
  const found: Found[] = [];
  const names = new Map<string, string>();
  let from = 0;
  for (let hit = at(keyword, text, from); hit; hit = at(keyword, text, from)) {
    let start = hit.index;
    let end = start + hit[0].length;
    while (hit.index - start < nameCharacters && nameCharacter.test(text.charAt(start - 1)))
      start--;
    while (nameCharacter.test(text.charAt(end))) end++;
    while (text.charAt(start) === "-") start++;
    from = end;
    if (end - start > 2 * nameCharacters) continue;

    const written = text.slice(start, end);
    const name = names.get(written) ?? secretNameOf(written);
    names.set(written, name);
    const value = name && (quotedValue(text, start, end) ?? unquotedValue(text, start, end));
    if (!value) continue;
    if (value.text.length > rereadCharacters && !/[\s;&]/.test(value.text)) {
      from = value.start + value.text.length;
    }
    if (!holdsSecret(name, value)) continue;

    from = value.start + value.text.length;
    const kind =
      name.endsWith("secret access key") && value.text.length === 40
        ? "aws_secret_key"
        : "assigned_secret";
    found.push({ kind, start: value.start, end: from, name, issued: kind === "aws_secret_key" });
  }
  return found;
}
