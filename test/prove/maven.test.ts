import { expect, test } from "vitest";
import { maven } from "../../cli/proof/tools/compiled/maven.ts";
import { byName, folderOf, names, open } from "./compiled.ts";

const id = (group, name, version) =>
  `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
const pom = (body) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
const child = (name, ...uses) =>
  pom(`<parent>${id("test", "all", 1)}</parent><artifactId>${name}</artifactId>
    <dependencies>${uses.map((use) => `<dependency>${use}</dependency>`).join("")}</dependencies>`);

const shop = {
  "pom.xml": pom(`${id("test", "all", 1)}<packaging>pom</packaging>
    <modules><module>shop</module><module>till</module></modules>
    <properties><maven.compiler.release>8</maven.compiler.release></properties>
    <build><plugins>
      <plugin>${id("org.apache.maven.plugins", "maven-compiler-plugin", "3.11.0")}</plugin>
      <plugin>${id("org.apache.maven.plugins", "maven-surefire-plugin", "3.2.5")}<configuration>
        <excludes><exclude>**/Slow*.java</exclude></excludes>
        <excludedGroups>slow</excludedGroups>
        <systemPropertyVariables><currency>EUR</currency></systemPropertyVariables>
      </configuration></plugin>
    </plugins></build>`),
  "shop/pom.xml": child("shop", `${id("junit", "junit", "4.13.2")}<scope>test</scope>`),
  "shop/src/main/java/shop/Price.java": `package shop;

public class Price {
  public static final int RATE = rate(2);

  static int rate(int base) {
    return base * 2;
  }

  public static boolean free(int total) {
    return total >= 50;
  }

  public static String label(String[] parts) {
    return parts[0] + parts[1];
  }

  static boolean done(int n, int most) {
    return n >= most;
  }

  public static void count(int most) {
    int n = 0;
    while (!done(n, most)) {
      n++;
    }
  }
}
`,
  "shop/src/test/java/shop/PriceTest.java": `package shop;
import org.junit.*;
public class PriceTest { String wide = "a"${" + 1".repeat(4000)};
  @Test public void rate() { Assert.assertEquals(4, Price.RATE); }
  @Test public void counts() { Price.count(3); }
  @Test public void currency() { Assert.assertEquals("EUR", System.getProperty("currency")); }
  @Test @Ignore public void ignored() {}
}`,
  "shop/src/test/java/shop/SlowTest.java":
    "package shop;\npublic class SlowTest { @org.junit.Test public void slow() {} }",
  "till/pom.xml": child(
    "till",
    id("test", "shop", 1),
    id("org.junit.jupiter", "junit-jupiter-params", "5.10.2"),
  ),
  "till/src/test/java/till/TillTest.java": `package till;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class TillTest {
  @ParameterizedTest @ValueSource(ints = {50, 60})
  void free(int total) { Assertions.assertTrue(shop.Price.free(total)); }
  @Test @Tag("slow") void slow() {}
  @Nested class Inner { @Test void nested() {} }
}`,
};
const changed = "shop/src/main/java/shop/Price.java";

test("JUnit 4 and 5 tests of every module run as Surefire would, and notice breaks", async () => {
  const files = {
    ...shop,
    "till/src/test/java/till/NewTest.java": "package till;\nclass NewTest { Missing missing; }",
  };
  const { session, run, breaksOn, reaching } = await open(maven, files, { changed });
  const first = await run({ select: { relatedTo: [changed] } });

  expect(byName(first, "status")).toEqual({
    "shop.PriceTest#rate": "passed",
    "shop.PriceTest#counts": "passed",
    "shop.PriceTest#currency": "passed",
    "shop.PriceTest#ignored": "skipped",
    "till.TillTest#free": "passed",
    "till.TillTest$Inner#nested": "passed",
  });
  expect(first.unloaded).toEqual([
    {
      file: "till/src/test/java/till/NewTest.java",
      message: expect.stringContaining("cannot find symbol"),
    },
  ]);
  expect(reaching(first, ">= 50")).toMatchObject([
    { file: "till/src/test/java/till/TillTest.java", line: 7 },
  ]);

  const subtraction = breaksOn("parts[0] + parts[1]").find(
    ({ replacement }) => replacement === "-",
  );
  expect([...session.dropped]).toEqual([subtraction.id]);

  const endless = breaksOn("n >= most").find(({ replacement }) => replacement === "false");
  const select = { tests: reaching(first, "n >= most") };
  expect((await run({ select, broken: endless.id, timeoutMs: 200 })).timedOut).toBe(true);

  for (const [code, replacement, name] of [
    [">= 50", ">", "till.TillTest#free"],
    ["base * 2", "/", "shop.PriceTest#rate"],
  ]) {
    const broken = breaksOn(code).find((each) => each.replacement === replacement).id;
    const { tests } = await run({ select: { tests: reaching(first, code) }, broken });
    expect(names(tests.filter(({ cause }) => cause === "assertion"))).toEqual([name]);
  }
  expect(byName(await run({ fresh: true }), "status")).toEqual(byName(first, "status"));
}, 600_000);

test("a module is tested from its parent", () => {
  const checkout = folderOf({ ...shop, "apart/pom.xml": pom("") });
  expect(["", "shop", "apart"].filter((at) => maven.tests(checkout, at))).toEqual(["", "apart"]);
});
