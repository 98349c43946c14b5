import { type Found, isReference, looksChosen, looksRandom } from "./values.ts";

interface Place {
  kind: string;
  /** The text holds one of these, or the pattern is neither compiled nor run. */
  hints: string[];
  /** Its last group that matched is the secret. */
  pattern: RegExp;
  /** Set where ordinary words stand in the same place, so that only the value can tell. */
  byValue?: true;
}

const argument = /(?:"([^"\n]{3,200})"|'([^'\n]{3,200})'|([^\s"'`-][^\s"'`]{2,200}))/.source;
/** The rest of a command, which may go on over lines. */
const options = /(?:[^\n|;&\\]|\\\r?\n){0,300}?/.source;

function command(hints: string[], option: string): Place {
  const pattern = new RegExp(`\\b(?:${hints.join("|")})${options}${option}${argument}`, "dg");
  return { kind: "command_password", hints, pattern };
}

const places: Place[] = [
  {
    kind: "url_password",
    hints: ["://"],
    pattern: /:\/\/[^\s:/"'`]{0,100}:([^\s/"'`]{3,200})@(?=[\w[$%{(/-])/dg,
  },
  {
    kind: "url_password",
    hints: ["://"],
    pattern: /:\/\/([\w-]{20,200})(?::x-oauth-basic|:)?@/dg,
    byValue: true,
  },
  {
    kind: "url_password",
    hints: ["@tcp(", "@unix("],
    pattern: /\w:([^\s:"'`]{3,100})@(?:tcp|unix)\(/dg,
  },
  {
    kind: "url_password",
    hints: ["jdbc:oracle", "sqlplus"],
    pattern: /(?:jdbc:oracle:\w{3,4}:|sqlplus (?:-\w )?)\w{1,40}\/([^\s@"']{3,100})@/dg,
  },
  {
    kind: "url_signature",
    hints: ["sig=", "Signature=", "key=", "code="],
    pattern: /[?&;](?:sig|X-(?:Amz|Goog)-Signature|key|code)=([\w%+/=-]{30,500})/dg,
    byValue: true,
  },
  {
    kind: "authorization",
    hints: ["earer ", "Basic ", "oken ", "Bot ", "SSWS ", "Key "],
    pattern:
      /(?:\b(?:[Bb]earer|Basic|SSWS)|(?:["'`]|: )(?:[Tt]oken|Bot|Api-?Key|Key)) {1,4}([\w.~+/|:-]{12,2000}={0,2})/dg,
    byValue: true,
  },
  {
    kind: "session_cookie",
    hints: ["ookie"],
    pattern:
      /[Cc]ookie["']?[:,=][^\n]{0,200}?(?:sess(?:ion)?(?:_?id)?|SESS(?:ION)?ID|sid)=([\w%.+/:-]{16,2000})/dg,
    byValue: true,
  },
  {
    kind: "command_password",
    hints: ["curl"],
    pattern: new RegExp(
      `\\bcurl${options}\\s(?:-[A-Za-z]{0,4}u ?|--(?:proxy-)?user[ =])["']?[^\\s:"']{0,100}:([^\\s"'\`]{3,200})`,
      "dg",
    ),
  },
  command(["mysql", "mariadb", "7z "], "\\s-p"),
  command(
    [
      "sshpass",
      "docker login",
      "podman login",
      "registry login",
      "az login",
      "oc login",
      "mongosh",
      "mongodump",
      "mongorestore",
      "twine ",
    ],
    "(?<![\\w-])-p {1,4}",
  ),
  command(["redis-cli"], "\\s-a {1,4}"),
  command(["sqlcmd", "mosquitto_", "ipmitool"], "\\s-P {1,4}"),
  command(["ldapsearch", "ldapadd", "ldapmodify"], "\\s-w {1,4}"),
  { ...command(["vault login", "nuget push"], "(?<=login|-k) {1,4}"), byValue: true },
  {
    kind: "command_password",
    hints: ["pass:"],
    pattern: /-pass(?:in|out|word)? ["']?pass:([^\s"']{3,200})/dg,
  },
  {
    kind: "command_password",
    hints: ["--password-stdin", "--with-token", "chpasswd", "sudo -S"],
    pattern:
      /\becho (?:-n )?["']?(?:\w{1,32}:)?([^\s"'|:]{6,200})["']? ?\|[^\n|]{0,200}?(?:--password-stdin|--with-token|chpasswd|sudo -S)/dg,
  },
  {
    kind: "password",
    hints: ["IDENTIFIED ", "identified ", "ConvertTo-SecureString"],
    pattern:
      /(?:identified (?:with \w{1,40} )?by|ConvertTo-SecureString(?: -String)?) ["']([^"'\n]{3,200})["']/dgi,
  },
  {
    kind: "password",
    hints: ["auth", "Auth", "Credential", "login(", "onnect", "sign(", "verify(", "Hmac("],
    pattern:
      /(?:auth ?= ?|Auth|Authentication|Credentials?|Token|\.login|getConnection|_connect|\.sign|\.verify|createHmac)\([^\n]{1,200}?, {0,4}["']([^\s"']{8,200})["']/dg,
    byValue: true,
  },
  {
    kind: "password",
    hints: [":5432:"],
    pattern: /:5432:[\w*-]{1,64}:[\w*.@-]{1,64}:(\S{3,200})/dg,
  },
];

const longestFirst = places.flatMap(({ hints }) => hints).sort((a, b) => b.length - a.length);
const anyHint = new RegExp(longestFirst.map((hint) => hint.replace(/\W/g, "\\$&")).join("|"), "g");

/** One pass, where a search for each hint would be half the cost of masking. Hints may overlap. */
function placesHinted(text: string): Place[] {
  const met = new Set<string>();
  for (let hit = anyHint.exec(text); hit; hit = anyHint.exec(text)) {
    met.add(hit[0]);
    anyHint.lastIndex = hit.index + 1;
  }
  const longest = [...met];
  return places.filter(({ hints }) =>
    longest.some((one) => hints.some((hint) => one.startsWith(hint))),
  );
}

/** Secrets that have no name of their own: in a URL, a header, a command or a call. */
export function findPlaced(text: string): Found[] {
  return placesHinted(text).flatMap(({ kind, pattern, byValue }) =>
    [...text.matchAll(pattern)].flatMap(({ indices }) => {
      const [start = 0, end = 0] = indices?.findLast(Boolean) ?? [];
      const value = text.slice(start, end);
      if (isReference(value) || (byValue && !looksRandom(value) && !looksChosen(value))) return [];
      return { kind, start, end };
    }),
  );
}
