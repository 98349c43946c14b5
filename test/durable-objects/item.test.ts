import { applyD1Migrations, evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Crashes } from "../../adapters/platform/crashes.ts";
import { commandsOf, deliver } from "../../adapters/platform/objects.ts";
import { settingsTables } from "../../adapters/platform/settings.ts";
import { workAddress, workEvent, workRecord } from "../../core/forges/record.ts";
import { itemIdOf } from "../../core/platform/item.ts";

const place = { workspaceId: "wsp_test", projectId: null };
const run = (sql, ...values) =>
  env.RECORDS.prepare(sql)
    .bind(...values)
    .all();
const rows = async (...query) => (await run(...query)).results;

function documentNamed(name) {
  const address = workAddress(place, "document", name);
  const record = (title, updatedAt) => workRecord.parse({ kind: "document", title, updatedAt });
  return {
    id: itemIdOf(address),
    stub: () => env.ITEMS.getByName(itemIdOf(address)),
    send: commandsOf(env, address),
    edit: (title, at) =>
      deliver(env, address, [workEvent("edited", { record: record(title, at) })], {
        holdMs: 30_000,
      }),
    record,
  };
}

beforeAll(async () => {
  await applyD1Migrations(env.RECORDS, env.TEST_MIGRATIONS);
  await run(`insert into workspaces
    (id, slug, name, quiet_window_ms, quiet_window_cap_ms, feedback_mode, delivery_paused, origin, created_at)
    values ('wsp_test', 'test', 'Test', 120000, 600000, 'off', 0, 'http://localhost', 0)`);
});

test("an item is in D1 before its first event is acknowledged, and the event outlives an eviction", async () => {
  const item = documentNamed("evicted");

  await item.edit("First", 1);
  expect(await rows("select id from items where id = ?", item.id)).toHaveLength(1);
  await evictDurableObject(item.stub());

  expect(await item.send("currentRecord", null)).toMatchObject({ title: "First" });
});

test("an object that is out of date writes nothing, then reloads and goes on", async () => {
  const item = documentNamed("overtaken");
  await item.edit("First", 1);
  await item.send("currentRecord", null);
  await run("update items set revision = revision + 1 where id = ?", item.id);

  const refused = await runInDurableObject(item.stub(), (object) =>
    object
      .command(workAddress(place, "document", "overtaken"), "requestReview", { origin: "request" })
      .catch(String),
  );

  expect(refused).toContain("stale_item");
  expect(await rows("select id from reviews where item_id = ?", item.id)).toEqual([]);
  await item.edit("Second", 2);
  expect(await item.send("currentRecord", null)).toMatchObject({ title: "Second" });
});

test("D1 itself refuses a stale epoch, and any change to what is sealed", async () => {
  const item = documentNamed("sealed");
  const { reviewId } = await item.send("requestReview", {
    origin: "request",
    record: item.record("Plan", 1),
  });
  const sealed = () => rows("select id from reviews where id = ? and ended_at", reviewId);
  await expect.poll(sealed, { timeout: 30_000 }).toHaveLength(1);
  await run(
    `insert into reviews (id, workspace_id, item_id, kind, version, origin, status, epoch, practices, created_at)
    values ('rev_open', 'wsp_test', ?, 'review', 'v', 'event', 'running', 2, '[]', 0)`,
    item.id,
  );
  const stage = (review, epoch) =>
    run(
      "insert into review_stages values (?, 'wsp_test', ?, ?, '[]')",
      `${review}${epoch}`,
      review,
      epoch,
    );

  await stage("rev_open", 2);
  await expect(stage("rev_open", 1)).rejects.toThrow("stale_epoch");
  await expect(stage(reviewId, 1)).rejects.toThrow("stale_epoch");
  await expect(run("update reviews set status = 'running' where id = ?", reviewId)).rejects.toThrow(
    "stale_epoch",
  );
  for (const practices of ["'[]'", "practices"]) {
    const rewrite = run(`update reviews set practices = ${practices} where id = ?`, reviewId);
    await expect(rewrite).rejects.toThrow("stale_epoch");
  }
  const copyPack = (review, epoch) =>
    run(
      `insert into observation_packs select id || ?2, workspace_id, project_id, item_id, ?1, ?2,
        developer_id, developer_login, members, nonce, created_at from observation_packs where review_id = ?3`,
      review,
      epoch,
      reviewId,
    );
  await expect(copyPack("rev_open", 1)).rejects.toThrow("stale_epoch");
  await expect(copyPack(reviewId, 1)).rejects.toThrow("stale_epoch");
  await run(
    `insert into observations (id, workspace_id, item_id, review_id, epoch, version, practice,
      practice_version_id, review_digest, outcome, summary, problems, absent_problems, examples,
      open_questions, coverage, read_fingerprints, measured_by, created_at)
    values ('obs_open', 'wsp_test', ?, 'rev_open', 2, 'v', 'p', 'pv', '', 'not_met', '', '[]', '[]', '[]',
      '[]', '{}', '{}', 'script', 0)`,
    item.id,
  );
  await run(
    "insert into event_bundles values ('wsp_test', ?, 'commit', 'evt_0', 0, '[1],[2]', null)",
    item.id,
  );
  await run("update event_bundles set events = events || ',[3]'");
  for (const change of [
    "observation_packs set members = '[]'",
    "event_bundles set events = '[1],[2]'",
    "event_bundles set events = '[1],[9],[3],[4]'",
    "event_bundles set part = 1, events = events || ',[4]'",
  ])
    await expect(run(`update ${change}`), change).rejects.toThrow("immutable_record");
  await expect(run("update observations set outcome = 'met'")).rejects.toThrow("immutable_record");
  await run(
    `insert into item_events (id, workspace_id, item_id, item_kind, sequence, name, created_at)
    values ('evt_row', 'wsp_test', ?, 'document', 999, 'edited', 0)`,
    item.id,
  );
  await expect(run("update item_events set name = 'other'")).rejects.toThrow("immutable_record");
});

test("an outage, however long, sets no event aside", async () => {
  const item = documentNamed("patient");
  await run(`create trigger outage before insert on event_bundles when new.item_id = '${item.id}'
    begin select raise(abort, 'Network connection lost'); end`);
  await item.edit("First", 1);

  await runInDurableObject(item.stub(), async (object) => {
    const address = workAddress(place, "document", "patient");
    for (let tries = 0; tries < 12; tries++) {
      await expect(object.wake(address)).rejects.toThrow("Network connection lost");
    }
  });
  await run("drop trigger outage");

  expect(await item.send("currentRecord", null)).toMatchObject({ title: "First" });
});

test("a step that fails is logged, unless its project was deleted and it waits to be erased", async () => {
  const address = workAddress({ ...place, projectId: "prj_gone" }, "document", "doomed");
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const failuresLogged = () =>
    runInDurableObject(env.ITEMS.getByName(itemIdOf(address)), async (object) => {
      logged.mockClear();
      await expect(object.command(address, "unknown", null)).rejects.toThrow("no command");
      return logged.mock.calls.filter((call) => JSON.stringify(call).includes("step_failed"));
    });

  expect(await failuresLogged()).toHaveLength(1);
  await run(`insert into project_removals (id, workspace_id, created_at, due_at)
    values ('prj_gone', 'wsp_test', 0, 0)`);
  expect(await failuresLogged()).toEqual([]);
});

test("an object that knows the settings from before a change acts on the change", async () => {
  const item = documentNamed("resettled");
  const windowMs = async () => {
    await item.send("currentRecord", null);
    const [{ state }] = await rows("select state from items where id = ?", item.id);
    const { closesAt, newestEventAt } = JSON.parse(state).window;
    return closesAt - newestEventAt;
  };
  await item.edit("First", 1);
  expect(await windowMs()).toBe(120_000);

  await run("update workspaces set quiet_window_ms = 180000");
  onTestFinished(() => run("update workspaces set quiet_window_ms = 120000"));
  await item.edit("Second", 2);

  expect(await windowMs()).toBe(180_000);
  expect(await rows("select sequence from items where id = ?", item.id)).toEqual([{ sequence: 2 }]);
});

test("every table that objects remember stamps its workspace on each kind of change", async () => {
  const triggers = await rows("select sql from sqlite_master where name like '%_stamp_%'");
  const watched = triggers.map(({ sql }) => /AFTER (\w+ ON \w+)/.exec(sql)[1]);

  const changesTo = (table) =>
    table === "workspaces" ? ["UPDATE"] : ["INSERT", "UPDATE", "DELETE"];
  const needed = settingsTables.flatMap((table) =>
    changesTo(table).map((is) => `${is} ON ${table}`),
  );
  expect(watched.sort()).toEqual(needed.sort());
});

test("a delivery is taken once, also after an eviction and past the events that are bundled", async () => {
  const item = documentNamed("busy");
  const address = workAddress(place, "document", "busy");
  const notes = Array.from({ length: 210 }, (_, index) => ({ id: `n${index}`, name: "noted" }));
  const sequenceAfter = async (events) => {
    await deliver(env, address, events);
    await item.send("currentRecord", null);
    await evictDurableObject(item.stub());
    return (await rows("select sequence from items where id = ?", item.id))[0].sequence;
  };

  expect(await sequenceAfter(notes.slice(0, 150))).toBe(150);
  expect(await sequenceAfter(notes.slice(100))).toBe(210);
  expect(await sequenceAfter(notes)).toBe(210);
});

test("what a prompt changed costs no batch, outlives an eviction, and goes with the next batch", async () => {
  const item = documentNamed("prompted");
  const address = workAddress(place, "document", "prompted");
  const stored = async () => (await rows("select * from items where id = ?", item.id))[0];
  const record = { ...item.record("First", 1), head: "a".repeat(40) };
  await deliver(env, address, [workEvent("edited", { record })]);
  await item.send("currentRecord", null);
  const before = await stored();

  const data = { head: record.head, sequence: 7, sources: {}, flagged: [] };
  await deliver(env, address, [{ id: "rpt_1", name: "reported", data }]);
  await item.send("currentRecord", null);
  expect(await stored()).toEqual(before);

  await evictDurableObject(item.stub());
  await deliver(env, address, [{ id: "n1", name: "noted" }]);
  await item.send("currentRecord", null);
  expect(JSON.parse((await stored()).state).reported).toMatchObject({ sequence: 7 });
});

test("a task and its item, both suspected of one crash, do not wait for each other", async () => {
  const reply = await runInDurableObject(documentNamed("suspect").stub(), (_, { storage }) => {
    const crashes = new Crashes(storage);
    for (const input of ["task", "inbox"]) crashes.write(input, { crashes: 1 });
    // The worker under test is a bundle, whose suspects stand in a line of their own.
    const item = { command: () => crashes.watch("inbox", async () => "taken") };
    const send = commandsOf(
      { ITEMS: { getByName: () => item } },
      workAddress(place, "document", "x"),
    );
    return crashes.watch("task", () => send("claimRun", null));
  });

  expect(reply).toBe("taken");
}, 20_000);
