import { afterAll, beforeAll, expect, test } from "vitest";
import { publicationOf } from "../../../core/witness/door/publication.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { addressOf, furnish } from "./furnished.ts";
import { attributesOf, formsIn, refusalIn, textOf } from "./html.ts";
import { workspacePages } from "./table.ts";
import { joinedBy, operatorLink } from "./visitor.ts";

const apiWords = [
  /\b[a-z]+[A-Z][a-z]\w*/g,
  /\b[a-z]+_\w+/g,
  /\b[a-z]+\.\d+\b/g,
  /Too (big|small)|Invalid (input|option|string|URL)|expected (number|string|array)|Legal moves/g,
  /\b(door|validating|undefined|null|NaN)\b|\[…\]|\[object/gi,
];
const apiWordsIn = (text) => [...new Set(apiWords.flatMap((pattern) => text.match(pattern) ?? []))];

let home = null;
let browser = null;
/** Every page as the operator is shown it, a requirement's in each state. */
const shown = [];

beforeAll(async () => {
  home = await furnish(await newWorkspace());
  browser = await joinedBy(await operatorLink(home.api.server));
  const addresses = workspacePages.flatMap((page) =>
    (page.path.includes("{requirement}")
      ? ["atDoor", "draft", "blocked", "sealed"]
      : ["atDoor"]
    ).map((name) => [
      page,
      addressOf(page, home.api, { ...home.params, requirement: home[name].id }),
    ]),
  );
  for (const [page, path] of [...addresses, [{}, "/sign-in"], [{}, "/workspaces"]]) {
    const { text, headers } = await browser.get(path);
    if (headers.get("content-type")?.includes("html")) shown.push({ page, path, text });
  }
});
afterAll(() => home?.stop());

test("no page, comment or drafted reason shows an enum, an id or a name from the API", () => {
  const literal = /<(code|pre)\b.*?<\/\1>|<textarea [^>]*class="mono".*?<\/textarea>/gs;
  for (const { path, text } of shown) {
    const words = textOf(text.replaceAll(literal, "").replaceAll("<", " <"));
    expect.soft(apiWordsIn(words), path).toEqual([]);
  }

  const comment = publicationOf(home.atDoor.door, "REQ-2", "https://example.com/");
  expect(comment).toContain("The agent claims that the tests pass");
  expect(apiWordsIn(comment)).toEqual([]);
});

function controlsOf(html) {
  return [...html.matchAll(/<(input|textarea|select) [^>]*>/g)]
    .map(([tag, element]) => ({ type: element, ...attributesOf(tag) }))
    .filter(({ type }) => type !== "hidden");
}

const tooLong = (length) => (name) => `Wrong, in ${name.length} ways! `.repeat(length / 20).trim();

/** What each kind of control is given. One that a way does not name is left as it was drawn. */
const ways = {
  "too much": {
    text: tooLong(5000),
    url: tooLong(100),
    password: tooLong(5000),
    textarea: tooLong(40_000),
    number: () => "999999999999999",
    date: () => "soon",
  },
  "too little": { text: () => " ", url: () => " ", textarea: () => " ", number: () => "-1.5" },
  "no such choice": { select: () => "nonsense", radio: () => "nonsense" },
};

function expectPlain(where, { text, status }, controls) {
  const said = refusalIn(text);
  expect.soft(status, `${where}: ${said}`).toBeLessThan(503);
  expect.soft(said, where).not.toBe("");
  expect.soft(apiWordsIn(said), `${where}: ${said.slice(0, 300)}`).toEqual([]);
  for (const { name } of controls)
    expect.soft(said, where).not.toMatch(new RegExp(`(^|\\. )${name}: `));
}

/** Sends the form in one wrong way, and says whether that was refused. */
async function sendWrongly(path, form, way) {
  const controls = controlsOf(form.html);
  const wrong = controls.filter(({ type }) => ways[way][type]);
  const mayBeEmpty = !wrong.some((one) => "required" in one || one.type === "number");
  if (wrong.length === 0 || (way === "too little" && mayBeEmpty)) return false;

  const typed = Object.fromEntries(wrong.map(({ name, type }) => [name, [ways[way][type](name)]]));
  const sent = { ...form.fields, ...typed };
  const reply = await browser.post(path, form.name, sent);
  if (reply.status < 400) return false;

  const where = `${path} ${form.name}, ${way}`;
  expectPlain(where, reply, controls);
  const again = formsIn(reply.text).find(
    ({ name, fields }) => name === form.name && fields._id[0] === sent._id[0],
  );
  if (reply.status === 400) {
    const beside = again?.html.includes('aria-invalid="true"');
    expect.soft(beside, `${where}: no field is marked for ${refusalIn(reply.text)}`).toBe(true);
  }
  for (const { name, type } of controls.filter((one) => sent[one.name]?.[0])) {
    const [before, after] = [String(sent[name]), String(again?.fields[name])];
    if (before === "nonsense") continue;
    const kept = type === "password" ? after !== "" && after !== before : after === before;
    expect.soft(kept, `${where}: ${name} is lost`).toBe(true);
  }
  return true;
}

test("every form, sent wrongly, says why in its own words and keeps what was typed", async () => {
  const drawn = shown.flatMap(({ page, path, text }) =>
    formsIn(text).map((form) => [`${page.path ?? path} ${form.name}`, { path, form }]),
  );
  const forms = new Map(drawn.toReversed());
  expect(forms.size).toBeGreaterThan(40);
  const gone = "req_00000000000000000000000000";

  for (const [where, { path, form }] of forms) {
    const refused = [];
    for (const way of Object.keys(ways)) refused.push(await sendWrongly(path, form, way));

    const takesInput = controlsOf(form.html).some(({ type }) => type !== "checkbox");
    if (takesInput) expect.soft(refused, `${where} takes anything`).toContain(true);
    if (!takesInput && form.fields._id[0]) {
      const reply = await browser.post(path, form.name, { ...form.fields, _id: gone });
      if (reply.status >= 400) expectPlain(`${where}, of something gone`, reply, []);
    }
  }

  // A form that no page drew is one that the state does not allow, as from a tab left open.
  for (const { page, path, text } of new Map(
    shown.toReversed().map((one) => [one.page, one]),
  ).values()) {
    const fields = Object.assign({}, ...formsIn(text).map((form) => form.fields));
    for (const name of Object.keys(page.forms ?? {})) {
      if (forms.has(`${page.path} ${name}`)) continue;
      const reply = await browser.post(path, name, { ...fields, _id: "0" });
      if (reply.status >= 400) expectPlain(`${path} ${name}, undrawn`, reply, []);
    }
  }
}, 300_000);
