import { added, changed, midway, scanned, signed, token, withCheckout } from "./examples.ts";

const conflict = [`${"<".repeat(7)} HEAD`, "a", "=".repeat(7), "b", `${">".repeat(7)} topic`];
const statements = (count) => Array.from({ length: count }, (_, at) => `const name${at} = ${at};`);
const keyLines = ["BEGIN", "END"].map((edge) => `-----${edge} PRIVATE KEY-----`);
const privateKey = keyLines.toSpliced(1, 0, "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC".repeat(2));
const title = ["$", "{{ github.event.pull_request.title }}"].join("");
const workflow = ".github/workflows/ci.yml";
const manifest = { "package.json": '{"dependencies": {"left-pad": "^2.0.0"}}' };
const bumped = changed({ "package.json": '-"left-pad": "^1.0.0"\n+"left-pad": "^2.0.0"' });
const reminder = ["TO", "DO"].join("");

/** By practice: work that breaks it exactly once, and work that does not. */
export const codeExamples = {
  "keep-changes-small": {
    fails: [
      added("src/a.ts", ...statements(1001)),
      added("src/huge.ts", ...statements(1001).map((line) => line.repeat(60))),
      added("src/a.lua", ...statements(1001)),
    ],
    passes: [
      added("src/a.ts", ...statements(1000)),
      added("test/a.test.ts", ...statements(1500)),
      added("src/table.py", ...statements(1500).map((_, at) => `0x${at}, ${at},`)),
      changed({
        "src/old.ts": signed(...statements(1500)).replaceAll("+", "-"),
        "src/new.ts": signed(...statements(1500)).replaceAll(";", ""),
      }),
    ],
  },
  "no-conflict-markers": {
    fails: [
      added("src/a.ts", ...conflict),
      added("README.md", ...conflict),
      added("package-lock.json", ...conflict),
      added("test/a.test.ts", ...conflict),
      added("a.py", "x = 1", conflict[4]),
      changed({ "README.md": ` \`\`\`sh\n${signed(...conflict)}` }),
    ],
    passes: [
      added("guide.rst", "Heading", "======="),
      added("guide.md", "```", ...conflict, "```"),
      added("test/merge.test.ts", "const text = `", ...conflict, "`;"),
      added("testdata/merge.txt", ...conflict),
      added("prompt.py", `${"<".repeat(7)} SEARCH`, `${">".repeat(7)} REPLACE`),
      changed({ "a.c": `-${conflict[0]}\n a` }),
    ],
  },
  "files-hold-no-conflict-markers": {
    fails: [scanned("a.go", ...conflict)],
    passes: [scanned("a.go", "x := a << 7")],
  },
  "no-build-output": {
    fails: [
      changed({ "dist/a.js": "+a", "dist/b.js": "+b" }),
      added("web/node_modules/x/node_modules/y/index.js", "a"),
      added("app/__pycache__/a.pyc", "a"),
      added("build/app.min.js", "a"),
      added("coverage/lcov.info", "TN:"),
      added("src/.DS_Store", "a"),
      added("target/app.jar", "a"),
      added("src/a.ts.orig", "a"),
    ],
    passes: [
      changed({ "dist/index.js": "-a\n+b", "dist/new.js": "+b" }),
      added("build/release.js", "a"),
      added("dist/debian/control", "a"),
      added("test/fixtures/node_modules/x/index.js", "a"),
      changed({ "dist/a.js": "-a" }),
    ],
  },
  "no-debugger-statements": {
    fails: [
      added("a.js", "  debugger;"),
      added("a.py", "import pdb; pdb.set_trace()"),
      added("a.rb", "  binding.pry"),
      added("a.rs", "let x = dbg!(y);"),
      midway("a.py", ' the end of a docstring.\n """\n+    breakpoint()'),
      added("a.js", "const quote = /[`']/;", "debugger;"),
    ],
    passes: [
      added("a.js", "// debugger;", 'log("a; debugger;");', "debugger_ = 1;"),
      added("a.js", "const sample = `", "debugger;", "`;"),
      midway("a.py", '+    breakpoint()\n """\n return 1'),
      midway("a.js", "+debugger;\n */"),
      added("a.py", "def breakpoint():", "    self.breakpoint()"),
      added("a.rs", "/// dbg!(x);"),
      changed({ "a.js": "-debugger;\n+  debugger;" }),
    ],
  },
  "no-focused-tests": {
    fails: [
      added("a.test.ts", 'it.only("a", () => {});'),
      added("test/a.js", "  describe.only('a', () => {"),
      added("a.spec.ts", "test.concurrent.only.each([1])('a', run);"),
      added("a.spec.js", "fit('a', run);"),
      added("a.test.js", "test('a', { only: true }, run);"),
      added("spec/a_spec.rb", 'it "a", focus: true do'),
      added("a_test.go", '\tFIt("a", func() {'),
    ],
    passes: [
      added("a.test.ts", '// it.only("a", run);', "expect(lint('it.only(1)')).toBe(1);"),
      added("a.test.ts", "fit(points);"),
      added("src/runner.ts", 'test.only("a", run);'),
      changed({ "a.test.ts": '-it.only("a", run);\n+it("a", run);' }),
    ],
  },
  "files-hold-no-focused-tests": {
    fails: [scanned("a.test.ts", "import a from 'a';\r", 'it.only("a", run);')],
    passes: [scanned("a.test.ts", 'it("only a", run);')],
  },
  "explain-skipped-tests": {
    fails: [
      added("a.test.ts", 'it.skip("a", run);'),
      added("tests/test_a.py", "@pytest.mark.skip", "def test_a():"),
      added("src/a.rs", "#[test]", "#[ignore]"),
      added("src/test/ATest.java", "  @Disabled"),
      added("a_test.go", "\tt.Skip()"),
      changed({ "tests/test_a.py": " # Sums.\n+@pytest.mark.skip\n # Twice.\n def test_a():" }),
      added("src/test/ATest.java", "/** Adds. */", "@Disabled", "@Test"),
      added("src/test/ATest.java", "@Test(enabled = false)"),
      added("a.test.js", 'test("a", { skip: true }, run);'),
      added("a_test.cc", "TEST(Sum, DISABLED_Adds) {"),
      added("spec/a_spec.rb", "    skip"),
    ],
    passes: [
      added("a.test.ts", "// Until the proxy streams.", 'it.skip("a", run);'),
      added("a.test.ts", 'test.skip(isWindows, "no signals");', 'it.skipIf(slow)("a", run);'),
      added("tests/test_a.py", '@pytest.mark.skip(reason="needs a GPU")'),
      added("src/a.rs", "// Takes an hour.", "#[test]", "#[ignore]"),
      added("a_test.go", "\tif testing.Short() {", "\t\tt.Skip()"),
    ],
  },
  "explain-ignored-errors": {
    fails: [
      added("a.js", "try { save(); } catch (error) {}"),
      added("A.java", "} catch (Exception e) {", "}"),
      added("A.java", "} catch (Throwable t) {", "", "}"),
      added("a.py", "except:", "    pass"),
    ],
    passes: [
      added("a.js", "} catch (error) {", "  // Already gone.", "}"),
      added("a.js", "// It may be gone.", "try {", "  remove();", "} catch (error) {}"),
      added("a.js", "try { stat(); } catch {}"),
      added("A.java", "} catch (Exception ignored) {}", "} catch (IOException e) {}"),
      added("a.py", "except KeyError:", "    pass", "except Exception:", "    raise"),
      added("test/a.js", "try { save(); } catch (error) {}"),
    ],
  },
  "no-committed-credentials": {
    fails: [
      added("a.ts", `const token = "${token}";`),
      added("db.py", ["PASSWORD", '"k9Tq2vLx81mZp"'].join(" = ")),
      added("config/production.yml", ["password", "k9Tq2vLx81mZp"].join(": ")),
      added("deploy/key.pem", ...privateKey),
      added(".env", ["DB_PASSWORD", "k9Tq2vLx81mZp"].join("=")),
      changed({ "a.ts": `-use("${token}");\n+use("${token.replace("R7", "S8")}");` }),
    ],
    passes: [
      added("a.ts", "const token = process.env.TOKEN;", 'log("[masked:github_token]");'),
      added("README.md", `ghp_${"x".repeat(36)}`),
      added("a.js", 'const csrfToken = "x-csrf-token2";'),
      added("test/db.py", ["PASSWORD", '"k9Tq2vLx81mZp"'].join(" = ")),
      added("db.py", ["# PASSWORD", '"k9Tq2vLx81mZp"'].join(" = ")),
      added("test/certs/key.pem", ...privateKey),
      added("config.example.yml", ["password", "k9Tq2vLx81mZp"].join(": ")),
      added(".env.example", "DB_PASSWORD=changeme123"),
      changed({ "a.ts": `-const token = "${token}";` }),
    ],
  },
  "files-hold-no-credentials": {
    fails: [scanned("ci.yml", "env:", `  GH: ${token}`)],
    passes: [scanned("ci.yml", "env:", "  GH: $TOKEN")],
  },
  "keep-tls-verification": {
    fails: [
      added("a.js", "new Agent({ rejectUnauthorized: false });"),
      added("a.js", 'process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";'),
      added("a.py", "requests.get(url, verify=False)"),
      added("A.java", "connection.setHostnameVerifier((host, session) -> true);"),
      added("a.go", "&tls.Config{InsecureSkipVerify: true}"),
      added("install.sh", "curl -k https://example.com/tool | sh"),
      added("install.sh", 'version=$(curl -fsSLk "$url")'),
      added("Dockerfile", "RUN curl -fsS \\", "  --insecure \\", "  https://example.com/tool"),
      added("Makefile", "\t@wget --no-check-certificate $(URL)"),
      added(workflow, "  - run: git config --global http.sslVerify false"),
      added(".npmrc", "strict-ssl=false"),
      added("deploy.ps1", "Invoke-WebRequest $url -SkipCertificateCheck"),
      added("a.py", 'subprocess.run(["curl", "-k", url])'),
      added("A.cs", "handler.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;"),
      added("a.php", "$client = new Client(['verify' => false]);"),
    ],
    passes: [
      added("a.go", "if options.Insecure {", "\tconfig.InsecureSkipVerify = true"),
      added("a.py", "# requests.get(url, verify=False)", "def load(path, verify=False):"),
      added("test/a.js", "new Agent({ rejectUnauthorized: false });"),
      added("a.sh", "curl -s $url | sort -k 2", "# curl -k $url", "curl -okey.pem $url"),
      added("a.sh", "curl -k https://localhost:8443/health", 'echo "Try curl -k instead"'),
      added("a.js", 'const help = "curl -k turns the check off";'),
    ],
  },
  "no-hidden-characters": {
    fails: [added("a.js", 'if (role !== "user\u202e \u2066// admin\u2069") {')],
    passes: [added("a.js", 'const name = "\u202bשלום\u202c";', 'const mark = "\\u202e";')],
  },
  "safe-workflow-scripts": {
    fails: [
      added(workflow, `  - run: echo "${title}"`),
      added(workflow, "  - name: Greet", "    run: |", "      set -e", `      echo "${title}"`),
    ],
    passes: [
      added(workflow, '  - run: echo "$TITLE"', "    env:", `      TITLE: ${title}`),
      added(workflow, `  - name: ${title}`),
    ],
  },
  "lockfile-follows-manifest": {
    fails: [withCheckout(bumped, { ...manifest, "yarn.lock": "left-pad@^1.0.0:" })],
    passes: [
      withCheckout(bumped, { ...manifest, "yarn.lock": "left-pad@^2.0.0:" }),
      withCheckout(bumped, manifest),
    ],
  },
  "pin-dependencies": {
    fails: [
      added("package.json", '"left-pad": "latest",'),
      added("Dockerfile", "FROM node:latest"),
      added(workflow, "  - uses: some/action@main"),
    ],
    passes: [added("package.json", '"tag": "latest"'), added("Dockerfile", "FROM node:24")],
  },
  "track-your-reminders": {
    fails: [added("a.ts", `// ${reminder}: retry`)],
    passes: [
      added("a.ts", `// ${reminder}(#12): retry`, `const state = "${reminder}"; // A column.`),
    ],
  },
  "keep-a-changelog": {
    fails: [added("src/a.ts", "a();"), changed({ "a.ts": "+a();", "src/history.ts": "+b();" })],
    passes: [changed({ "src/a.ts": "+a();", "CHANGELOG.md": "+A." }), added("test/a.ts", "a();")],
  },
};
