import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { webhookReader } from "../../adapters/forges/open.ts";
import * as github from "../servers/github.ts";
import * as gitlab from "../servers/gitlab.ts";
import { newWorkspace } from "../support/workspace.ts";

const secret = "corpus secret";

function payloadsOf(set) {
  const folder = join("../shared/data", set);
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".json"))
    .map((file) => [file, readFileSync(join(folder, file), "utf8")]);
}

/** What each file should give, by the start of its name. Any other is one that we do not use. */
const expectations = {
  github: [
    [/^pull_request\/(opened|reopened|closed)/, "pull_request $1"],
    [/^pull_request\/ready_for_review/, "pull_request ready"],
    [/^pull_request\/synchronize/, "pull_request pushed"],
    [/^pull_request\/((un)?(labeled|assigned)|converted_to_draft)/, "pull_request updated"],
    [/^issues\/(opened|reopened|edited)/, "issue $1"],
    [/^issues\/((un)?(labeled|assigned)|deleted|transferred)/, "issue updated"],
    [/^issue_comment\/created/, "issue commented"],
    [/^pull_request_review\/submitted/, "pull_request_review submitted"],
    [/^pull_request_review\/dismissed/, "pull_request_review updated"],
    [/^pull_request_review_comment\/created/, "pull_request commented"],
    [/^pull_request_review_thread\/resolved/, "pull_request thread_resolved"],
    [/^pull_request_review_thread\/unresolved/, "pull_request thread_reopened"],
    [
      /^((check_run|check_suite|workflow_run)\/completed|check_run\/created|status)/,
      "commit check_changed",
    ],
    [/^repository\/(renamed|transferred)/, "moved"],
    [/^installation(\/created|\/unsuspend|_repositories\/added)/, "installed"],
    [/^installation(\/deleted|\/suspend|_repositories\/removed)/, "uninstalled"],
  ],
  gitlab: [
    [/^issue\/.*_closed/, "issue closed"],
    [/^issue\/.*_edited/, "issue edited"],
    [/^issue\/.*_reopen/, "issue reopened"],
    [/^issue\//, "issue opened"],
    [/^merge_request\/.*_close/, "pull_request closed"],
    [/^merge_request\/.*request_merge/, "pull_request merged"],
    [/^merge_request\//, "pull_request opened"],
    [/^note\/.*issue/, "issue commented"],
    [/^note\/.*(merge.request|pull_request|review)/, "pull_request commented"],
    [/^(job|pipeline)\//, "commit check_changed"],
  ],
};

function expected(forge, file) {
  const [pattern, outcome] = expectations[forge].find(([one]) => one.test(file)) ?? [];
  return pattern ? outcome.replace("$1", pattern.exec(file)[1]) : "unused";
}

function outcomeOf({ outcome, events, changes, detail }) {
  if (outcome === "events") return `${events[0].kind} ${events[0].event.name}`;
  return outcome === "changes" ? changes[0].change : (outcome ?? detail);
}

const senders = [
  ["github", "JSON", (file, text) => github.signWebhook(secret, file.split("/")[0], text)],
  [
    "github",
    "a form",
    (file, text) => github.signWebhook(secret, file.split("/")[0], text, { form: true }),
  ],
  ["gitlab", "JSON", (_file, text) => gitlab.signWebhook(secret, text)],
];

describe.each(senders)("%s payloads, sent as %s", (forge, _encoding, sign) => {
  const reader = webhookReader(forge, secret, { accountId: null, appId: null });
  let { api, connection } = {};

  beforeAll(async () => {
    api = await newWorkspace({ quietWindowMs: 86_400_000, quietWindowCapMs: 86_400_000 });
    const place = { forge, apiUrl: `${api.server.url}/no-forge`, webhookSecret: secret };
    connection = await api.post("/connections", place);
  });

  test.each(payloadsOf(`${forge}-webhooks`))("%s", async (file, text) => {
    const { headers, body } = sign(file, text);
    const delivery = reader.read(new Headers(headers), Buffer.from(body));
    expect(outcomeOf(delivery)).toBe(expected(forge, file));

    const payload = JSON.parse(text);
    const repositoryId = String(
      payload.project?.id ??
        payload.project_id ??
        payload.object_attributes?.project_id ??
        payload.repository?.id ??
        1,
    );
    await api.send("POST", "/projects", {
      slug: repositoryId,
      connectionId: connection.id,
      repositoryId,
    });

    const response = await fetch(connection.webhookUrl, { method: "POST", headers, body });
    expect(response.ok).toBe(true);
    const { itemIds } = await response.json();
    expect(itemIds).toHaveLength(delivery.events?.length ?? 0);

    const work = payload.pull_request ?? payload.issue ?? payload.object_attributes;
    const { record } = delivery.events?.[0].event.data ?? {};
    if (record)
      expect(record).toMatchObject({ number: work.number ?? work.iid, title: work.title });
    if (record?.kind === "pull_request")
      expect(record.head).toBe(work.head?.sha ?? work.last_commit.id);
  });
});
