import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { type Found, looksLikeWords, looksRandom } from "./values.ts";

/**
 * Formats that secretlint lacks, or knows at one length only. Each begins a word. The secret is the
 * group if there is one, else the whole match.
 */
const formats: Record<string, RegExp> = {
  age_key: /AGE-SECRET-KEY-1[A-Z\d]{58}/,
  airtable_token: /pat[A-Za-z\d]{14}\.[a-f\d]{64}/,
  alibaba_key: /LTAI[A-Za-z\d]{20}\b/,
  anthropic_key: /sk-ant-[\w-]{32,}/,
  artifactory_token: /(?:AKCp|cmVmdGtu)[A-Za-z\d]{54,}/,
  assay_token: /assay_[a-z]{2,16}_[a-f\d]{48}/,
  atlassian_token: /AT[AC]TT3[\w=-]{100,}/,
  aws_access_key: /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b/,
  aws_bedrock_key: /ABSK[A-Za-z\d+/]{100,}={0,2}/,
  azure_client_secret: /[\w~.]{3}\dQ~[\w~.-]{31,34}/,
  azure_storage_key: /(?:Account|SharedAccess)Key=([A-Za-z\d+/]{43,86}={1,2})/,
  brevo_key: /x(?:key|smtp)sib-[a-f\d]{64}-[A-Za-z\d]{16}/,
  buildkite_token: /bk[a-z]{2}_[a-f\d]{40}/,
  circleci_token: /CCIP(?:AT|RJ)_\w{40,}/,
  clojars_token: /CLOJARS_[a-z\d]{60}/,
  digitalocean_token: /do[opr]_v1_[a-f\d]{64}/,
  discord_webhook: /discord(?:app)?\.com\/api\/webhooks\/\d{16,20}\/([\w-]{60,})/,
  discord_token: /[MNO][A-Za-z\d]{23,25}\.[\w-]{6}\.[\w-]{27,38}(?![\w-])/,
  docker_token: /dckr_[po]at_[\w-]{24,}/,
  doppler_token: /dp\.(?:pt|st|sa|ct|scim|audit)\.(?:[\w-]{1,35}\.)?[A-Za-z\d]{40,}/,
  dynatrace_token: /dt0[a-z]\d\d\.[A-Za-z\d]{24}\.[A-Za-z\d]{64}/,
  easypost_key: /EZAK[A-Za-z\d]{54}/,
  facebook_token: /EAA[A-Z][A-Za-z\d]{100,1000}(?![+/=])\b/,
  fly_token: /fo1_[\w-]{43}|fm[12][ar]?_[A-Za-z\d+/]{100,}={0,2}/,
  github_token: /gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{40,}/,
  gitlab_token: /(?:gl(?:pat|ptt|dt|rt|cbt|oas|ft|ffct|imt|soat|agent)-|GR1348941)[\w-]{20}[\w.-]*/,
  google_key: /AIza[\w-]{35}/,
  google_secret: /GOCSPX-[\w-]{28}|ya29\.[\w.-]{50,}|1\/\/0[\w-]{60,}/,
  grafana_token: /eyJrIjoi[A-Za-z\d]{60,}={0,2}/,
  heroku_key: /HRKU-[\w-]{36,}/,
  huggingface_token: /(?:hf|api_org)_[A-Za-z\d]{34}\b/,
  langsmith_key: /lsv2_(?:pt|sk)_[a-f\d]{32}_[a-f\d]{10}/,
  mailchimp_key: /[a-f\d]{32}-us\d\d?\b/,
  mailgun_key: /(?<![\w-])key-[a-f\d]{32}\b/,
  mapbox_token: /sk\.eyJ[\w-]{20,500}\.[\w-]{20,}/,
  netlify_token: /nf[pcou]_[A-Za-z\d]{36,}/,
  new_relic_key: /NR(?:AK|II|AA)-[\w-]{27,}/,
  npm_token: /npm_[A-Za-z\d]{36}\b/,
  nuget_key: /oy2[a-z\d]{43}\b/,
  openai_key: /sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z\d]{32,})/,
  openshift_token: /sha256~[\w-]{43}/,
  perplexity_key: /pplx-[A-Za-z\d]{48}/,
  planetscale_token: /pscale_(?:tkn|pw|oauth)_[\w=.-]{32,}/,
  postman_key: /PMAK-[a-f\d]{24}-[a-f\d]{34}/,
  prefect_key: /pn[ub]_[A-Za-z\d]{36}/,
  pulumi_token: /pul-[a-f\d]{40}/,
  pypi_token: /pypi-AgE[\w-]{50,}/,
  readme_key: /rdme_[a-z\d]{70}/,
  replicate_token: /r8_[A-Za-z\d]{37}\b/,
  rubygems_key: /rubygems_[a-f\d]{48}/,
  sendgrid_key: /SG\.[\w-]{22}\.[\w-]{43}/,
  sentry_token: /sntry[su]_[\w+/=]{60,}/,
  shippo_token: /shippo_live_[a-f\d]{40}/,
  slack_token: /(?:xox[abeoprs]|xapp)-\d[\w-]{18,}/,
  slack_webhook: /hooks\.slack\.com\/(?:services|workflows|triggers)\/(T\w{6,14}\/[\w/]{28,})/,
  sonar_token: /sq[upa]_[a-f\d]{40}/,
  sourcegraph_token: /sgp_\w{40,}/,
  square_token: /sq0(?:atp|csp)-[\w-]{22,}/,
  stripe_key: /[rs]k_(?:live|prod)_[A-Za-z\d]{20,}/,
  supabase_key: /sbp_[a-f\d]{40}|sb_secret_[\w-]{28,}/,
  teams_webhook: /IncomingWebhook\/([a-f\d]{32}\/[\w/-]{36,})/,
  telegram_token: /(?:bot)?(\d{8,10}:AA[\w-]{32,34})/,
  terraform_token: /[A-Za-z\d]{14}\.atlasv1\.[\w=-]{60,}/,
  twilio_key: /SK[a-f\d]{32}\b/,
  vault_token: /hv[sbr]\.[\w-]{24,}/,
  xai_key: /xai-[A-Za-z\d]{60,}/,
};

/** Masked, although the format alone does not show that anything is at stake. */
const doubtfulFormats: Record<string, RegExp> = {
  test_key: /[rs]k_test_[A-Za-z\d]{20,}/,
  webhook_secret: /whsec_[A-Za-z\d+/]{20,}={0,2}/,
  jwt: /eyJ[\w-]{8,500}\.eyJ[\w-]{8,8000}\.[\w-]{16,}/,
};

/** Rules that judge a whole file, a URL or a name, which Assay does itself. */
const notOfTokens = /-(?:aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;
const tokenRules = rules.filter(({ meta }) => !notOfTokens.test(meta.id));

const longWord = /(?<![\w.~+/=:-])[\w.~+/=:-]{20,}/g;
const prefixed = /(?<![A-Za-z\d+/])(?:[A-Za-z]{2,12}[_.]|tskey-|dapi)[\w.+/=-]{20}/;
const unknownIssuer = /(?<![\w+/.-])[a-z]{2,10}_(?:[a-z]{2,8}_)?[A-Za-z\d]{32,}(?![\w+/.-]\w)/g;
/** A longer word is an encoded file, in which any short prefix turns up by chance. */
const wordCharacters = 12_000;

const known = Object.entries({ ...formats, ...doubtfulFormats });
/** A word also begins after an underscore, and after an escape such as `\n` or `%3D`. */
const wordStart = /(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[2-7][\dA-F]))/.source;
const anyFormat = new RegExp(
  `${wordStart}(?:${known.map(([, { source }]) => `(?:${source})`).join("|")})`,
  "g",
);
const exactly = known.map(([kind, { source }]) => ({
  kind,
  pattern: new RegExp(`^(?:${source})`),
}));

function byFormat(text: string): Found[] {
  return [...text.matchAll(anyFormat)].flatMap(({ 0: match, index }) => {
    const format = exactly.find(({ pattern }) => pattern.test(match));
    const secret = format?.pattern.exec(match)?.[1] ?? match;
    // Inside encoded bytes, a prefix is chance.
    const encoded = /[A-Za-z\d+/]{40}[+/]$/.test(text.slice(Math.max(0, index - 41), index));
    if (!format || encoded) return [];

    const end = index + match.replace(/\.$/, "").length;
    const start = index + match.length - secret.length;
    return { kind: format.kind, start, end, issued: format.kind in formats };
  });
}

/** Secretlint's engine is asynchronous and reads files. Its rules for tokens need neither. */
function bySecretlint(content: string): Found[] {
  const found: Found[] = [];
  for (const { meta, create } of tokenRules) {
    const kind = `${meta.id.replace("@secretlint/secretlint-rule-", "").replaceAll("-", "_")}_token`;
    const context = {
      createTranslator: () => () => "",
      report({ range: [start, end] }: { range: [number, number] }) {
        found.push({ kind, start, end, issued: true });
      },
    };
    void create(context as never, {}).file?.({ content, filePath: "", ext: "" } as never);
  }
  return found;
}

function byPrefixAlone(text: string): Found[] {
  return [...text.matchAll(unknownIssuer)]
    .filter(([word]) => /[A-Z]/.test(word) && looksRandom(word))
    .map(({ 0: word, index }) => ({ kind: "token", start: index, end: index + word.length }));
}

/** Tokens that say what they are. Only long words with a digit or a run of capitals are read. */
export function findIssued(text: string): Found[] {
  const words = [...text.matchAll(longWord)].filter(
    ([word]) => word.length <= wordCharacters && /\d|[A-Z][a-z]?[A-Z]/.test(word),
  );
  const others = words.filter(([word]) => prefixed.test(word) && !looksLikeWords(word));
  return [
    ...findAmong(text, words, byFormat),
    ...findAmong(text, others, (joined) => [...bySecretlint(joined), ...byPrefixAlone(joined)]),
  ];
}

/** Searches all the words in one go, each with the character before it, which may be an escape's. */
function findAmong(
  text: string,
  words: RegExpExecArray[],
  find: (joined: string) => Found[],
): Found[] {
  if (words.length === 0) return [];

  let joined = "";
  const offsets = words.map(({ 0: word, index }) => {
    const from = joined.length;
    joined += `${text[index - 1] ?? " "}${word} `;
    return { from, shift: index - 1 - from };
  });

  let at = 0;
  return find(joined)
    .sort((a, b) => a.start - b.start)
    .map((found) => {
      while ((offsets[at + 1]?.from ?? Infinity) <= found.start) at++;
      const shift = offsets[at]?.shift ?? 0;
      return { ...found, start: found.start + shift, end: found.end + shift };
    });
}
