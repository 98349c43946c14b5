export interface CredentialShape {
  kind: string;
  /** The secret is the first group if there is one, else the whole match. It spans no line break. */
  pattern: RegExp;
  /** Whether the shape alone says that this is a credential, as an issuer's prefix does. */
  certain: boolean;
}

const issued = (kind: string, pattern: RegExp): CredentialShape => ({
  kind,
  pattern,
  certain: true,
});
const suspected = (kind: string, pattern: RegExp): CredentialShape => ({
  kind,
  pattern,
  certain: false,
});

const assigned = (names: string, rest: string): CredentialShape =>
  suspected("assigned_secret", new RegExp(`(?:${names})${rest}`, "gim"));

const password = "passw(?:or)?d|passphrase";
const otherSecret =
  "pwd|secret|token|(?:api|access|secret|private|auth|signing|encryption)[_-]?key";

/** `=`, `:`, `:=`, `=>` or `: Type =`, after a name that may be in quotes. */
const assignment = /["']?[ \t]{0,40}(?::[ \t]?\w{1,12}[ \t]?=|:=|=>|[:=])[ \t]{0,40}/.source;
const quoted = (condition: string): string => `["'\`](${condition}[^\\s"'\`]{8,2000})["'\`]`;

// Without quotes, as in an env or YAML file, only digits tell a value from the name of one.
const spacedBeforeDigits =
  /(?: = |: )(?=[^\s\d]{0,200}\d[^\s\d]{0,200}\d)(?!\w{0,40}(?:Array|String)\b)/.source;
const toEndOfLine = /((?=[^\s\d]{0,200}\d)[\w+/!@#%^&*~-]{8,2000}={0,2})(?=[ \t]*(?:\r?$| #))/
  .source;

/** Every repeat is bounded or ends its pattern, so that matching stays linear in the text. */
export const credentialShapes: CredentialShape[] = [
  issued("github_token", /\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,})/g),
  issued("gitlab_token", /\bgl(?:pat|ptt|dt|rt|cbt|oas|ft|imt|soat|agent)-[\w-]{20,}/g),
  issued("aws_access_key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g),
  issued("aws_secret_key", /secret_?access_?key["' \t:=>]{1,8}([A-Za-z0-9/+]{40})(?![\w/+])/gi),
  issued("anthropic_key", /\bsk-ant-[\w-]{32,}/g),
  issued("openai_key", /\bsk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z0-9]{32,})/g),
  issued("stripe_key", /\b[rs]k_live_[A-Za-z0-9]{20,}/g),
  issued("slack_token", /\b(?:xox[abeoprs]|xapp)-\d[\w-]{18,}/g),
  issued("slack_webhook", /hooks\.slack\.com\/services\/(T\w{6,14}\/B\w{6,14}\/\w{20,})/g),
  issued("google_key", /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28})/g),
  issued("npm_token", /\bnpm_[A-Za-z0-9]{36}\b/g),
  issued("pypi_token", /\bpypi-AgE[\w-]{50,}/g),
  issued("sendgrid_key", /\bSG\.[\w-]{22}\.[\w-]{43}/g),
  issued("huggingface_token", /\bhf_[A-Za-z]{34}\b/g),
  issued("digitalocean_token", /\bdo[opr]_v1_[a-f0-9]{64}/g),
  issued("shopify_token", /\bshp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}/g),
  issued("azure_storage_key", /\bAccountKey=([A-Za-z0-9+/]{86}==)/g),
  issued("assay_token", /\bassay_[a-z]{2,16}_[a-f0-9]{48}/g),
  suspected("test_key", /\b(?:[rs]k_test_|whsec_)[A-Za-z0-9+/]{20,}/g),
  suspected("jwt", /(?<![\w-])eyJ[\w-]{8,500}\.eyJ[\w-]{8,8000}\.[\w-]{16,}/g),
  suspected("url_password", /:\/\/[^\s:/@"'`]{0,100}:([^\s/@"'`]{3,200})@/g),
  suspected("authorization", /\b(?:Bearer|Basic) +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{20,}=*)/g),
  assigned(password, assignment + quoted("")),
  assigned(otherSecret, assignment + quoted(/(?=[^\s"'`\d]{0,200}\d)/.source)),
  assigned(`${password}|${otherSecret}`, `(?:=|${spacedBeforeDigits})${toEndOfLine}`),
];

const variable = /^[$%{<]|\$\{|\{\{|^\[masked:/;
const sample =
  /example|sample|dummy|fake|placeholder|changeme|your|xxxx|(.)\1{7}|12345678|abcdefg/i;

/** `${PASSWORD}` and `<token>` stand for a secret and are not one. */
export function isReference(value: string): boolean {
  return variable.test(value);
}

export function looksMadeUp(value: string): boolean {
  return sample.test(value);
}

/** Names and phrases seldom go back and forth between letters and digits. */
export function looksRandom(value: string): boolean {
  const plain = /^[!-~]{10,}$/.test(value) && !value.includes("://");
  const turns = value.match(/[A-Za-z]\d|\d[A-Za-z]/g)?.length ?? 0;
  return plain && turns >= (/[a-z]/.test(value) && /[A-Z]/.test(value) ? 2 : 3);
}
