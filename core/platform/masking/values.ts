/** A credential, by its place in a text. It spans no line break. */
export interface Found {
  kind: string;
  start: number;
  end: number;
  /** In an issuer's own format, as opposed to a guess from its name or its place. */
  issued?: boolean;
  /** The name that it is assigned to, in lower-case words. */
  name?: string;
}

const variable = /^\$[\w.:>-]{1,80}$|^%[\w.]{1,80}%$|^@[\w./:-]{1,80}$/;
const template =
  /^[$%#][({[<]|^[{<[]|^%[a-z]$|^\$[A-Za-z_]{3,40}[[(/$]|[$#]\{|\$\(|\{\{|\{\w{0,40}\}|\\\(|\[masked:/;
const sample =
  /example|sample|dummy|fake|placeholder|change[-_ ]?(?:me|this)|replace[-_]|redacted|your|xxxx|\*\*\*|\.\.\.|(.)\1{7}|12345678|abcdefg/i;

/** Digits that belong to the words of the trade. */
const numberedWord =
  /k[38]s|i18n|l10n|a11y|e2e|[bp]2[bcp]|oauth[12]|auth0|b(?:ase)?(?:16|32|58|64|85)|sha\d{1,3}|md5|utf\d\d?|x509|ec2|neo4j|log4j|[2m]fa|ed25519|pkcs\d\d?|(?:aes|rsa|[ehr]s)\d{3,4}|int\d\d?/gi;
/** An address, an escape or a regular expression. */
const notation = /:\/\/|\\|\(\?[:P<]|\[\^?[aA0]-[zZ9fF]/;
const uuid = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** Only the holder of another key can use these, or they are the digest of a password. */
const sealed =
  /^(?:\$(?:2[abxy]?|[156y]|apr1|argon2\w{1,2}|scrypt|pbkdf2[\w-]{0,8})\$|pbkdf2[_:]|ENC[[(]|Ag[A-D][\w+/]{200}|(?:encrypted|vault|sha\d{1,3}|arn):)/;

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** Too few vowels, in pieces that are too short, to be a name in camel case. */
function isJumble(part: string): boolean {
  if (part.length < 12 || count(part, /[a-z][A-Z]/g) < 2) return false;
  const pieces = count(part, /[A-Z]?[a-z]+|[A-Z]{1,20}(?![a-z])|\d+/g);
  return part.length <= pieces * 3.5 && count(part, /[aeiou]/gi) <= part.length * 0.3;
}

/** Such as `k8s-oauth2-proxy-v2`, `AccessToken2` or `/run/secrets/db`: words, perhaps numbered. */
export function looksLikeWords(value: string): boolean {
  if (/[^\w./: -]/.test(value) || uuid.test(value)) return false;

  const parts = value.replace(numberedWord, "-").split(/[_./: -]/);
  const mixed = parts.filter((part) => {
    const turns = count(part, /[A-Za-z](?=\d)|\d(?=[A-Za-z])/g);
    const humps = count(part, /[a-z][A-Z]/g);
    const unspeakable = /[b-df-hj-np-tv-xz]{7}/i.test(part) && humps > 2;
    return (
      turns > 2 ||
      (turns === 2 && /\d[a-z]/.test(part)) ||
      unspeakable ||
      humps * 4.5 > part.length + 3
    );
  });
  return mixed.join("").length < 5 && !parts.some(isJumble);
}

/** `${PASSWORD}`, `$password` and `<token>` stand for a secret. `$up3rS3cret` is one. */
export function isReference(value: string): boolean {
  if (template.test(value)) return true;
  return variable.test(value) && looksLikeWords(value.replace(/[$%@>]/g, ""));
}

export function looksMadeUp(value: string): boolean {
  return sample.test(value);
}

export function isSealed(value: string): boolean {
  return sealed.test(value);
}

/** Names and phrases seldom go back and forth between letters, digits and cases. */
export function looksRandom(value: string): boolean {
  if (!/^[!-~]{10,}$/.test(value) || notation.test(value) || looksLikeWords(value)) return false;

  const turns = count(value, /[A-Za-z](?=[^A-Za-z_./:-])|[^A-Za-z_./:-](?=[A-Za-z])/g);
  const humps = count(value, /[a-z][A-Z]/g);
  if (!/\d/.test(value))
    return value.length >= 12 && humps >= 2 && (humps + turns) * 7 > value.length;
  return turns >= (/[a-z]/.test(value) && /[A-Z]/.test(value) ? 2 : 3);
}

/** What a person makes up to satisfy a password policy, such as `Winter2031!`. */
export function looksChosen(value: string): boolean {
  const classes = [/[a-z]/, /[A-Z]/, /\d/, /[!@#$%^&*?+~]/];
  return (
    /^[!-~]{8,64}$/.test(value) && !notation.test(value) && classes.every((one) => one.test(value))
  );
}
