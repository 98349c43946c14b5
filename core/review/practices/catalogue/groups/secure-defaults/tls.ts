import { lineScript, type Place } from "../../reading/answers.ts";
import { isCode, isShipped } from "../../reading/paths.ts";

const inCode = [
  /\b(?:rejectUnauthorized|strictSSL)\s*[:=]\s*false/,
  /\bInsecureSkipVerify\s*[:=]\s*true/,
  /danger_accept_invalid_(?:certs|hostnames)\(true\)|SslVerifyMode::NONE/,
  /verify_mode\s*[=:]>?\s*(?:OpenSSL::SSL::VERIFY_NONE|ssl\.CERT_NONE)/,
  /_create_unverified_context\b|\bcheck_hostname\s*=\s*False|\bcert_reqs\s*=\s*ssl\.CERT_NONE/,
  /\b(?:verify_ssl|verify_certs|ssl_verify|validate_certs)\s*[=:]\s*[Ff]alse/,
  /CURLOPT_SSL_VERIFY(?:PEER|HOST)\s*(?:,|=>)\s*(?:false|FALSE|0)/,
  /[hH]ostnameVerifier\((?:\(\w+, \w+\) -> true|(?:new )?Noop)/,
  /\b(?:TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE|ALLOW_ALL_HOSTNAME_VERIFIER/,
  /DangerousAcceptAnyServerCertificateValidator/,
  /(?:CertificateValidation|CustomValidation|badCertificate)Callback \+?= ?\([^()]*\) ?=> ?true/,
];

/** Python spells it as much else is spelt, so it counts only in a call that speaks HTTP. */
const verifyFalse = /\bverify\s*=\s*False\b/;
const speaksHttp = /requests|httpx|session|client|\.(?:get|post|put|patch|delete|request)\(/i;

/** Their names and values may be quoted, so these are looked for in the line as it is written. */
const inEnvironment =
  /(?:NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY)["'\]]{0,2}[ =:]{1,3}["']?0|GIT_SSL_NO_VERIFY["'\]]{0,2}[ =:]{1,3}["']?(?:1|true)/;
const inSettings =
  /\b(?:(?:http\.)?sslVerify|strict-ssl|validate_certs|verify_ssl|ssl_verify|tls[-_]verify)["']?[ =:]{1,3}["']?(?:false|no|0)\b|\binsecure[-_]?skip[-_]?(?:tls[-_]?)?verify["']?[ =:]{1,3}["']?true/i;
const inPhp = /["']verify(?:_peer|_peer_name)?["'] ?=> ?false/;

/** By program, the flags that turn its check off. Curl's short flags can share one dash. */
const flags: Record<string, RegExp> = {
  curl: /^(?:--(?:proxy-)?insecure|-[46fgiIjlLnNOqRsSvZ#]*k[a-zA-Z]*)$/,
  wget: /^--no-check-certificate$/,
  kubectl: /^--insecure-skip-tls-verify(?:=true)?$/,
  helm: /^--(?:kube-)?insecure-skip-tls-verify(?:=true)?$/,
  aws: /^--no-verify-ssl$/,
  pip: /^--trusted-host/,
  pip3: /^--trusted-host/,
  "Invoke-WebRequest": /^-SkipCertificateCheck$/,
  "Invoke-RestMethod": /^-SkipCertificateCheck$/,
};

/** Nobody is on the path to the machine itself. */
const loopback = /\b(?:localhost|127\.0\.0\.1)\b|\[::1\]/;
const continuedWithin = 8;

function passesFlag({ line, near }: Place): boolean {
  const continues = (offset: number) => near(offset)?.text.trimEnd().endsWith("\\");
  let first = 0;
  let last = 0;
  while (first > -continuedWithin && continues(first - 1)) first--;
  while (last < continuedWithin && continues(last)) last++;
  const texts = Array.from({ length: last - first + 1 }, (_, at) => near(first + at)?.text ?? "");

  const written = new Set(line.text.split(/[\s"',[\]]+/));
  return texts
    .join(" ")
    .split(/[|;&`]|\$\(| #/)
    .some((command) => {
      const words = command.split(/[\s"',[\]()]+/);
      const at = words.findIndex((word) => Object.hasOwn(flags, programOf(word)));
      const flag = flags[programOf(words[at] ?? "")];
      const printed = words.slice(0, at).some((word) => word === "echo" || word === "printf");
      const passed = words.slice(at).some((word) => flag?.test(word) && written.has(word));
      return passed && !printed && !loopback.test(command);
    });
}

const programOf = (word: string) => word.slice(word.lastIndexOf("/") + 1).replace(/^@/, "");

const runsCommand = /exec|spawn|system|subprocess|popen|Command|\bsh\b/i;
const chooses = /\b(?:if|unless|else|case|when|func|def|fn|function)\b/;
const namesChoice = /insecure|skip|verif|self.?signed|tls|ssl/i;

function turnsVerificationOff(place: Place): boolean {
  const { stretch, line, near } = place;
  const { code, text } = line;
  const upToHere = [0, -1, -2, -3, -4].map((offset) => near(offset)?.code ?? "");
  const optedInto = upToHere.slice(1).some((one) => chooses.test(one) && namesChoice.test(one));
  if (!code.trim() || optedInto || /nosec|nolint|noqa/.test(text)) return false;

  const isProgram = stretch.language !== null && stretch.language !== "shell";
  if (!isProgram) return inEnvironment.test(text) || inSettings.test(text) || passesFlag(place);

  const inRequest = verifyFalse.test(code) && upToHere.some((one) => speaksHttp.test(one));
  const called = inRequest || inCode.some((form) => form.test(code));
  return (
    (called && !/\bdef |decode/.test(code)) ||
    (inEnvironment.test(text) && /NODE_TLS|env\[|environ\[/i.test(code)) ||
    (inPhp.test(text) && code.includes("=>")) ||
    (runsCommand.test(code) && passesFlag(place))
  );
}

const holdsCommands =
  /\.(?:ya?ml|toml|ini|cfg|conf|tf|ps1|bat|cmd|mk|service|env)$|(?:^|\/)(?:(?:Docker|Container|Make|Just|Jenkins|Vagrant|Proc)file[^/]*|package\.json|\.(?:npmrc|yarnrc|gitconfig|env[\w.]*))$|(?:^|\/)(?:bin|scripts?)\/[\w-]+$/i;

export const tlsVerification = lineScript({
  reads: ({ path }) => isShipped(path) && (isCode(path) || holdsCommands.test(path)),
  knows: ({ path, language }) => language !== null || holdsCommands.test(path),
  hint: /unauthorized|verif|cert|insecure|strict-?ssl|check_hostname|trust|-[\w#]{0,8}k/i,
  find: (place) =>
    turnsVerificationOff(place) ? "This turns off the check of TLS certificates." : null,
  suggestion: "Trust the one certificate authority that is needed, and leave the check on.",
  whenMet: "No written line turns off the check of TLS certificates in a way that Assay knows.",
});
