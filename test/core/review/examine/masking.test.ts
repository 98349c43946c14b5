import { generateKeyPairSync } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf } from "../../../../core/platform/diffs/diff.ts";
import { mask, maskCredentials } from "../../../../core/platform/masking/masking.ts";
import { atOnce } from "../../../../core/platform/steps.ts";
import { preparingSupplied } from "../../../../core/review/examine/sources/supplied.ts";
import { diffOf, githubToken, patchOf } from "./capture.ts";

const random = "q7Zr2Lk9Xw4Tn8Vb3Hs6Jd1Mf5Pc0Gy2Ue7Ai4Ro";
const pem = () =>
  generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
const [key, otherKey] = [pem(), pem()];
const bodyOf = (text) => text.trim().split("\n").slice(1, -1);

test.each([
  ["github_token", true, "token: %", githubToken],
  ["aws_access_key", true, 'id = "%"', `AKIA${random.slice(0, 16).toUpperCase()}`],
  ["aws_secret_key", true, "aws_secret_access_key = %", random],
  ["anthropic_key", true, "%", `sk-ant-api03-${random}`],
  ["assay_token", true, "ASSAY_TOKEN=%", `assay_runner_${"9f3c".repeat(12)}`],
  ["url_password", false, "postgres://app:%@db/app", "s3cr3t-Pw"],
  ["assigned_secret", false, 'const dbPassword: string = "%";', "hunter2hunter2"],
  ["assigned_secret", false, 'SECRET_KEY = "%"', random],
  ["assigned_secret", false, "API_KEY=%", random],
  ["authorization", false, "Authorization: Bearer %", random],
  ["aws_access_key", false, "%", ["AKIA", "IOSFODNN7EXAMPLE"].join("")],
])("%s is masked (certain: %s) in %s", (kind, certain, line, secret) => {
  expect(maskCredentials(`above\n${line.replace("%", secret)}\nbelow`)).toMatchObject({
    text: `above\n${line.replace("%", `[masked:${kind}]`)}\nbelow`,
    credentials: [{ kind, certain, line: 2 }],
  });
});

test.each([
  "const token = await readToken2(request);",
  'password = os.environ["PASSWORD"]',
  `url = "postgres://app:\${PASSWORD}@db/app"`,
  "  token: Uint8Array",
  "token = tokens_v2",
  'const header = "-----BEGIN RSA PRIVATE KEY-----";',
  "https://example.com:8080/a@b",
  "[masked:github_token]",
])("%s is left as it is", (line) => {
  expect(maskCredentials(line)).toEqual({ text: line, credentials: [] });
});

test.each([
  ["a file", key],
  ["a JSON string", JSON.stringify({ private_key: key })],
  ["joined literals", key.replaceAll(/^.+$/gm, '  "$&\\n" +')],
  ["a file with CRLF", key.replaceAll("\n", "\r\n")],
])("a private key in %s is masked whole, and marked once", (_where, text) => {
  const masked = maskCredentials(text);
  for (const line of bodyOf(key)) expect(masked.text).not.toContain(line);
  expect(masked.credentials).toMatchObject([{ kind: "private_key", certain: true }]);
});

test("a key that replaces another is masked on both sides, and marked on an added line", () => {
  const changed = diffOf({ "id.pem": [key, otherKey] }).files.flatMap(linesOf);
  const shown = JSON.stringify(changed);
  for (const line of [...bodyOf(key), ...bodyOf(otherKey)]) expect(shown).not.toContain(line);
  expect(changed.some(({ kind, credential }) => kind === "added" && credential?.certain)).toBe(
    true,
  );
});

test("a hunk that shows only the end of a key still masks it", () => {
  const shown = JSON.stringify(diffOf({ "id.pem": [key, `${key}more\n`] }));
  for (const line of bodyOf(key)) expect(shown).not.toContain(line);
});

test("masking keeps every line, leaves no token, and is done in one go", async () => {
  const piece = fc.oneof(fc.constantFrom(githubToken, key, "\n", "\r\n", " "), fc.string());
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join(" ");
      const masked = mask(text);
      expect(masked.split("\n")).toHaveLength(text.split("\n").length);
      expect(masked).not.toContain(githubToken);
      expect(mask(masked)).toBe(masked);
    }),
  );
});

test.each([
  ["diff", patchOf({ ".env": `${githubToken}\n` })],
  ["description", `Use ${githubToken}`],
  ["commits", JSON.stringify([{ sha: "abc1234", message: githubToken }])],
  ["discussion", JSON.stringify({ comments: [{ id: "1", body: githubToken }] })],
])("a supplied %s is stored masked", (kind, text) => {
  const { stored } = atOnce(preparingSupplied(kind, text));
  expect(stored).toContain("[masked:github_token]");
  expect(stored).not.toContain(githubToken);
});

test.each([
  ["patch", "", "sources.patch: is no kind of source"],
  ["commits", "[{", "sources.commits: is not valid JSON"],
  ["commits", '[{"sha": "abc1234"}]', "sources.commits: 0.message"],
  ["checkout", "../other", "sources.checkout: give the id"],
])("a bad %s is refused by name", (kind, text, detail) => {
  expect(atOnce(preparingSupplied(kind, text)).detail).toContain(detail);
});

test.each([
  ["k9$Tq2vLx81mZp", true],
  ["Zx81kqLm2Pw", true],
  ["AccessToken2", undefined],
  ["x-api-token-v2", undefined],
  ["Ex4mple9dummy7", undefined],
])("a script learns whether the masked value %s looked random", (value, random) => {
  expect(maskCredentials(`password = "${value}"`).credentials[0].random).toBe(random);
});

test("a password is found when the words that hint at it overlap another place's", () => {
  const { text } = maskCredentials("bypass://shop:Xk29fjq81LmZ@host/");
  expect(text).toBe("bypass://shop:[masked:url_password]@host/");
});
