import { expect, test } from "vitest";
import { newWorkspace } from "../support/workspace.ts";
import { addressOf, furnish } from "../workers/console/furnished.ts";
import { fillIn, refusalIn } from "../workers/console/html.ts";
import { signedIn } from "../workers/console/visitor.ts";

const why = { reason: "It has to be." };

/** A page, one of its forms, what is typed into it, and what some page then shows (that one, unless named). */
const steps = [
  ["/settings", "save", { name: "Renamed", quietWindowMs: "1.5" }, 'value="1.5"'],
  ["/settings/notices", "remove", {}, "Notices go nowhere"],
  ["/settings/notices", "create", { url: "http://localhost/hook" }, "every kind"],
  ["/members", "add", { name: "Newcomer" }, "Newcomer"],
  ["/members/{member}", "update", { name: "Builder" }, "<h1>Builder"],
  ["/members/{member}", "reset", {}, "Sign-in reset", "/settings/audit"],
  ["/members/{member}", "remove", {}, "Member removed", "/settings/audit"],
  ["/tokens", "create", { name: "Nightly", kind: "reporter", project: "shop" }, "Nightly"],
  ["/tokens", "revoke", {}, "Revoked"],
  ["/projects/shop", "witness", { evidenceDeadlineSeconds: "7" }, 'value="7"'],
  ["/projects/shop", "save", { lanes: "9" }, "1 of 9 in use", "/requirements"],
  ["/projects", "create", { slug: "notes", connectionId: "" }, "/projects/notes"],
  ["/practices/whole-cents", "save", { title: "Whole cents only" }, "<h1>Whole cents only"],
  ["/practices/whole-cents", "switch", {}, "Turn on"],
  [
    "/new-practice",
    "create",
    { practice: "ours", title: "Ours", criteria: "Be so." },
    "Be so.",
    "/practices/ours",
  ],
  ["/practices/ours", "reset", {}, "This practice has been removed"],
  ["/practices?project=shop", "follow", {}, "Stop following"],
  ["/review-scope?project=shop", "save", { ignorePaths: "a/**\r\nb/**" }, "a/**\nb/**"],
  ["/feedback", "decide", { decision: "reject" }, ">Rejected</span>", "/feedback/all"],
  ["/feedback/disputes", "except", { paths: "src/d*.js" }, "src/d*.js"],
  ["/feedback/disputes", "end", {}, "None. One keeps"],
  ["/feedback/modes", "set", { target: "group:tests", mode: "off" }, "Inherit"],
  ["/feedback/modes", "set", {}, "It approves nothing"],
  ["/reviews/{review}", "mark", why, "marked this incorrect"],
  ["/reviews/{review}", "unmark", {}, "Mark as incorrect"],
  ["/items/{item}", "review", {}, "Requested"],
  ["/items", "review", { pullRequest: "1" }, "Request</td>", "/reviews"],
  ["/scans", "start", { paths: "src/**" }, "by request"],
  ["/me", "prefer", { onWork: [] }, 'name="onWork"/>'],
  ["/conversations/{id}", "ask", { question: "And then?" }, "And then?"],
  ["/conversations/{id}", "remove", {}, "Nothing here"],
  ["/models", "try", {}, "The model answered"],
  ["/models", "assign", { purpose: "compose" }, "Reset"],
  ["/models", "unassign", {}, "None: plain wording"],
  ["/models/{model}", "save", { output: "20" }, "$20.00", "/models"],
  ["/pools", "cap", { maximum: "2" }, "Capped at 2"],
  ["/usage", "cap", { monthlyUsd: "40" }, "of $40.00"],
  [
    "/requirements/{requirement}",
    "attach",
    { label: "Schema", text: "orders(id)" },
    "orders(id)",
    "/requirements/{requirement}/packet",
  ],
  ["/requirements/{requirement}", "detach", {}, "Context removed"],
  ["/requirements/{requirement}", "raise", { ...why, spendUsd: "8" }, "$8.00, raised from $5.00"],
  ["/door/{requirement}", "look", { note: "I tried it." }, "I tried it."],
  ["/door/{requirement}", "withdraw", why, "Withdrawn", "/requirements/{requirement}"],
  ["/projects/shop/constats/1", "waive", why, "It has to be."],
  ["/connections/{connection}", "unlink", {}, "None is linked", "/account"],
  ["/connections/{connection}", "link", { login: "reviewer" }, "<small>reviewer"],
  ["/connections/{connection}", "replace", { webhookSecret: "another" }, "Replaced."],
  ["/projects/shop/diagnosis", "webhook", {}, "The webhook works"],
];

test("an admin's forms each do what they say", async () => {
  const { api, board, members, params, stop } = await furnish(await newWorkspace());
  const browser = await signedIn(api, members.admin.id);
  const at = (path) => addressOf({ path }, api, params);

  for (const [path, form, typed, shown, where = path] of steps) {
    const { status, text } = await fillIn(browser, at(path), form, typed);
    expect.soft([status < 400, refusalIn(text)], `${path} ${form}`).toEqual([true, ""]);
    expect
      .soft((await browser.get(at(where))).text.includes(shown), `${path} ${form}: ${shown}`)
      .toBe(true);
  }

  const connections = async () => (await api.get("/connections")).data;
  const { apiUrl, token } = board.forge;
  const connect = (typed) =>
    fillIn(browser, at("/connections"), "create", { forge: "github", apiUrl, token, ...typed });
  expect(refusalIn((await connect({ token: "made-up" })).text)).toMatch(/token/i);
  expect(refusalIn((await connect({ forge: "gitea" })).text)).toContain("is a GitHub");
  expect(await connections()).toHaveLength(1);
  expect((await connect()).text).toContain("The secret is shown only now.");
  expect(await connections()).toHaveLength(2);

  const { headers, text } = await fillIn(browser, at("/connections/new-app"), "begin");
  expect(text).toContain('action="https://github.com/settings/apps/new?');
  expect(headers.get("content-security-policy")).toContain(
    "form-action 'self' https://github.com;",
  );
  expect((await browser.get(at("/no-such-page"))).text).toContain("Nothing here");
  await stop();
});
