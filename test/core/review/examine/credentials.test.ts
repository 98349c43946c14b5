import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mask } from "../../../../core/platform/masking/masking.ts";
import { committedCredentials } from "../../../../core/review/practices/catalogue/groups/secure-defaults/credentials.ts";
import { diffOf } from "./capture.ts";

const bytes = createHash("shake256", { outputLength: 400 }).update("made up").digest();
const hex = (length) => bytes.toString("hex").slice(0, length);
const mixed = (length) => bytes.toString("base64").replaceAll(/\W/g, "").slice(0, length);
const encoded = (claims) => Buffer.from(JSON.stringify(claims)).toString("base64url");
const jwt = (role) => [encoded({ alg: "HS256" }), encoded({ role }), mixed(43)].join(".");
const password = ["Xk29", "fjQ7", "pLm"].join("$");
const plain = mixed(14);
const uuid = hex(32).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

const fill = (template, secret) => template.replace("§", () => secret);
const judge = (path, text) =>
  committedCredentials({ sources: { diff: diffOf({ [path]: `${text}\n` }) } });

test.each([
  ["app.py", 'password = "§"', ["$up3r", "S3cret!9"].join("")],
  ["app.py", 'password = "§"', ["$up3r", "S3cretPw"].join("")],
  ["app.py", 'DB_PASS = "§"', ["Winter", "2031!"].join("")],
  ["app.py", 'key = os.getenv("MAIL_API_KEY", "§")', mixed(32)],
  ["app.py", 'settings["SECRET_KEY"] = b"§"', mixed(32)],
  ["app.py", 'SECRET_KEY = "§"', `django-insecure-${mixed(9)}(#=${hex(20)}`],
  ["app.py", 'requests.get(url, auth=("svc", "§"))', password],
  ["app.py", '# api_key = "§"', mixed(32)],
  ["app.ts", 'const key = process.env.JWT_SECRET || "§";', mixed(24)],
  ["app.ts", 'const apiKey =\n  "§";', mixed(64)],
  ["app.ts", 'jwt.sign({ id }, "§");', mixed(24)],
  ["app.ts", 'fetch(url, { headers: { Authorization: "Bearer §" } });', mixed(40)],
  ["app.ts", 'const headers = { "X-Api-Key": "§" };', uuid],
  ["app.ts", 'fetch("https://api.test/v1?units=si&api_key=§&q=1");', hex(32)],
  ["app.ts", 'const client = createClient(url, "§");', jwt("service_role")],
  ["app.ts", 'new GoogleGenAI({ apiKey: "§" });', `AIza${mixed(35)}`],
  ["app.go", 'var signingKey = []byte("§")', mixed(32)],
  ["app.go", 'const token string = "§"', hex(40)],
  ["app.go", 'sql.Open("mysql", "app:§@tcp(db:3306)/app")', password],
  ["app.rs", 'const API_TOKEN: &str = "§";', mixed(32)],
  ["app.c", '#define MQTT_PASSWORD "§"', password],
  ["app.c", 'static char secret[] = "§";', mixed(20)],
  ["app.php", "define('DB_PASSWORD', '§');", password],
  ["app.rb", "config = { :client_secret => '§' }", hex(40)],
  ["App.java", 'source.setPassword("§");', password],
  ["App.java", 'DriverManager.getConnection(url, "app", "§");', password],
  ["App.cs", 'var text = "Server=x;User Id=sa;Password=§;Encrypt=true";', password],
  ["appsettings.json", '{ "Db": "Server=x;Pwd=§;" }', password],
  ["client.json", '{ "client_secret": "§" }', mixed(32)],
  ["web.config", '<add key="SmtpPassword" value="§" />', password],
  ["settings.xml", "<password>§</password>", password],
  ["Info.plist", "<key>ApiSecret</key>\n<string>§</string>", hex(32)],
  [".env", "DB_PASSWORD=§", password],
  [".env", "SECRET_KEY_BASE=§", hex(32)],
  [".env.production", "MAILGUN_KEY=§", hex(32)],
  [".env", "NEXT_PUBLIC_STRIPE=§", `sk_live_${mixed(24)}`],
  [".npmrc", "//registry.test/:_authToken=§", uuid],
  [".netrc", "machine ftp.test login app password §", password],
  [".pgpass", "db:5432:app:app:§", password],
  ["app.properties", "spring.datasource.password=§", password],
  ["app.ini", "passwd = §", password],
  ["redis.conf", "requirepass §", mixed(24)],
  ["compose.yml", "      - POSTGRES_PASSWORD=§", password],
  ["compose.yml", `      PASSWORD: \${DB_PASSWORD:-§}`, plain],
  ["compose.yml", "  url: amqp://app:§@queue:5672", `P@${plain}`],
  ["pod.yaml", "- name: DB_PASSWORD\n  value: §", password],
  ["pod.yaml", '- name: API_TOKEN\n  value: "§"', hex(32)],
  ["secret.yaml", "kind: Secret\ndata:\n  password: §", btoa(password)],
  ["main.tf", 'variable "db_password" {\n  type = string\n  default = "§"\n}', password],
  ["Dockerfile", "ENV API_TOKEN §", hex(32)],
  ["Makefile", "DEPLOY_TOKEN ?= §", hex(32)],
  ["users.sql", "CREATE ROLE app LOGIN PASSWORD '§';", password],
  ["users.sql", "CREATE USER app IDENTIFIED BY '§';", password],
  ["run.ps1", '$p = ConvertTo-SecureString "§" -AsPlainText', password],
  ["run.sh", "mysql -u root -p§ app", plain],
  ["run.sh", "curl -s \\\n  -u 'app:§' https://api.test", password],
  ["run.sh", 'curl -H "Authorization: token §" https://api.test', hex(40)],
  ["run.sh", "sshpass -p '§' ssh host", password],
  ["run.sh", "deploy --api-token § --yes", hex(32)],
  ["run.sh", "echo '§' | docker login -u app --password-stdin", password],
  ["run.sh", "docker login -u app -p §", `dckr_pat_${mixed(27)}`],
  ["run.sh", "vault login §", `hvs.${mixed(95)}`],
  ["app.yml", "url: jdbc:mysql://db/shop?user=root&password=§", ["KdWq", "ZPTxhvby"].join("")],
  ["app.yml", "db-password: §", ["EQOLA4UmBT", "rxWahKfzoC"].join("")],
  ["users.sql", "CREATE USER app WITH PASSWORD '§';", ["Bl@nk", "toRwcDeP"].join("")],
  ["app.rb", "Mailgun::Client.new '§'", `key-${hex(32)}`],
  ["notes.md", "Use §.", `gsk_${mixed(52)}`],
  ["notes.md", "Use §.", `lin_api_${mixed(40)}`],
  ["notes.md", "Use §.", `dapi${hex(32)}`],
  ["notes.md", "Use §.", `shpat_${hex(32)}`],
  ["notes.md", "Use §.", `tskey-auth-${mixed(12)}-${mixed(32)}`],
  ["notes.md", "Use §.", `dp.pt.${mixed(43)}`],
  ["notes.md", "https://api.telegram.org/bot§/getMe", `704918253:AA${mixed(33)}`],
  ["notes.md", "next=%2F%3Ft%3D§", `ghp_${mixed(36)}`],
])("in %s, the credential of %j is masked and reported", (path, template, secret) => {
  const text = fill(template, secret);
  expect(mask(text).replace(/\[masked:\w+\]/, "§")).toBe(template);
  expect(judge(path, text).outcome).toBe("not_met");
});

test.each([
  ["values.yaml", 'existingSecret: "k8s-oauth2-proxy-v2"'],
  ["values.yaml", 'secret: "k8s-oauth2-proxy-v2"'],
  ["values.yaml", "secretKey: s3-backup-2024-eu1"],
  ["values.yaml", "passwordFile: /run/secrets/db1x2y3"],
  ["main.tf", 'secret = "projects/p1/secrets/db2-e2e/versions/3"'],
  ["main.tf", `kms_key = "arn:aws:kms:eu-west-1:704918253311:key/${uuid}"`],
  ["app.ts", `const stripe = { apiKey: "pk_live_${mixed(40)}" };`],
  ["app.ts", `const options = { token: "phc_${mixed(43)}" };`],
  ["app.ts", `map.accessToken = "pk.${encoded({ u: "someone", a: hex(20) })}.${mixed(22)}";`],
  ["app.ts", `initializeApp({\n  apiKey: "AIza${mixed(35)}",\n  authDomain: "app.test",\n});`],
  ["app.ts", `docsearch({ apiKey: "${hex(32)}", indexName: "docs" });`],
  ["app.ts", `const supabaseKey = "${jwt("anon")}";`],
  ["app.ts", `init({ dsn: "https://${hex(32)}@o1.ingest.sentry.io/42" });`],
  ["app.ts", `const publicKey = "${mixed(44)}";`],
  ["app.ts", `const nextPageToken = "${mixed(44)}";`],
  ["app.ts", `const cacheKey = "${hex(40)}";`],
  [".env", `NEXT_PUBLIC_MAPS_KEY=AIza${mixed(35)}`],
  [".env", `RECAPTCHA_SITE_KEY=${mixed(40)}`],
  [".env", "DB_PASSWORD=changeme123"],
  ["users.yml", `password: "$2b$12$${mixed(53)}"`],
  ["App.csproj", `<Reference Include="System, PublicKeyToken=${hex(16)}" />`],
])("in %s, %j is no leak", (path, text) => {
  expect(judge(path, text).outcome).toBe("met");
});

test.each([
  'password = "$DB_PASSWORD"',
  "DB_PASSWORD=$S3_PASSWORD2",
  "connect(password=settings.db2_password, token=tokens[0])",
  "$password = $oauth2Password;",
  'password: "Enter your password"',
  'text = f"Server={host};Password={password};"',
  "const paramKey = this.#matches[0][this.routeIndex]?.[1][key];",
  "if(n.password=null,0!=(t[11]^n.passwordVerification))throw new o(ee);",
  "function describe(token: CachedX509Token): string {",
  'const serverAuth = "1.3.6.1.5.5.7.3.1";',
  `generateAuthTokens("${hex(24)}");`,
  String.raw`token = r'(?:\^[0-9a-f]{2}x9)+'`,
  "mysql -u root -p$MYSQL_PASSWORD",
  'docker login -u app -p "$TOKEN"',
  "docker run -p 8080:80 mysql:8 --port 3306",
  "Basic authentication/authorization is off",
  `"integrity": "sha512-${bytes.toString("base64").slice(0, 86)}=="`,
])("%j is left as it is", (text) => {
  expect(mask(text)).toBe(text);
});

test("whatever stands around names and values, masking keeps every line", async () => {
  const piece = fc.constantFrom(
    ...["password", "API_KEY", "curl -u a:", "://a:", "mysql -p", "Bearer ", "value: ", "<", ">"],
    ...["=", ": ", '"', "'", "\n", "\r\n", "\\\n", " ", ";", "@", "(", ",", password, hex(32)],
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
      const text = pieces.join("");
      expect(mask(text).split("\n")).toHaveLength(text.split("\n").length);
    }),
    { numRuns: 1000 },
  );
});
