import { connectForge } from "../../../servers/forge/connect.ts";
import { until } from "../../../support/until.ts";
import { newWorkspace } from "../../../support/workspace.ts";

/** A line `flaw SEVERITY WORDS` is a problem, and a line `neat WORDS` an example. */
const script = `export default ({ sources }) => {
  const lines = sources.diff.files.flatMap(({ path, hunks }) =>
    hunks.flatMap((hunk) => hunk.lines).filter((line) => line.kind === "added")
      .map(({ text, newLine }) => ({
        words: text.split(" "),
        citations: [{ source: "diff", path, startLine: newLine, quote: text }],
      })));
  const problems = lines.filter(({ words }) => words[0] === "flaw").map(({ words, citations }) =>
    ({ severity: words[1], message: "Flawed: " + words.slice(2).join(" "), citations }));
  const examples = lines.filter(({ words }) => words[0] === "neat")
    .map(({ words, citations }) => ({ message: words.join(" "), citations }));
  return { outcome: problems.length ? "not_met" : "met", problems, examples };
};`;

export const sound = {
  title: "Sound lines",
  group: "house",
  severity: "critical",
  criteria: "No line is flawed.",
  guidance: "Read each line aloud before you push it.",
  reviewOn: { drafts: true },
  script: { source: script },
};

export const flaws = (...lines) => ({
  "src/shop.txt": `${lines.map((one) => `flaw ${one}`).join("\n")}\n`,
});

const isOwn = ({ author }) => author.login === "assay";
export const ownNotes = (pull) => pull.notes.filter(isOwn);
export const ownComments = (pull) => pull.comments.filter(isOwn);
export const noteOn = (pull, words) => ownNotes(pull).find(({ body }) => body.includes(words));
export const withoutMarker = ({ body }) => body.replace(/\n\n<!-- assay:.*$/, "");

/** A workspace on a test forge, whose one practice is `sound`. */
export async function newTeam(
  feedbackMode = "automatic",
  { api, definition, ...forgeOptions } = {},
) {
  api ??= await newWorkspace();
  await api.patch("", { quietWindowMs: 0, feedbackMode });
  const { data: shipped } = await api.get("/practices?limit=200");
  const on = shipped.filter(({ enabled }) => enabled);
  await Promise.all(
    on.map(({ practice }) => api.patch(`/practices/${practice}`, { enabled: false })),
  );
  await api.put("/practices/sound", { definition: { ...sound, ...definition } });
  const connected = await connectForge(api, { files: { "README.md": "Shop\n" }, ...forgeOptions });

  const list = async (path) => (await api.get(path)).data;
  const reviewOf = async ({ head }) =>
    (await list("/reviews")).find(({ version, endedAt }) => version === head && endedAt);

  /** Waits until every action has settled and its item has heard, and no new one followed. */
  async function sent() {
    let before = null;
    await until(async () => {
      const actions = await list("/actions?limit=200");
      const last = before;
      before = actions.some(({ nextAt }) => nextAt !== null) ? null : actions.length;
      if (before === null) return false;

      const told = (await list("/events?limit=200")).filter(
        ({ name }) => name === "action_settled",
      );
      const heard =
        told.length >=
        actions.filter(({ type }) => !["note_edit", "check_run"].includes(type)).length;
      if (!heard) before = null;
      return heard && (actions.length === 0 || before === last);
    });
  }

  /** Waits for the review of a pull request's head to end. */
  async function reviewed(pull) {
    return until(() => reviewOf(pull));
  }

  return {
    api,
    ...connected,
    list,
    sent,
    reviewed,
    /** Opens a pull request, and waits until all that its review posts is posted. */
    async open(files, facts) {
      const pull = await connected.repo.openPull({ files, ...facts });
      await reviewed(pull);
      await sent();
      return pull;
    },
    async push(pull, files, options) {
      await pull.push(files, options);
      await reviewed(pull);
      await sent();
    },
    /** A new member, who is this person on the forge. */
    async memberFor({ id, login }) {
      const member = await api.member("author");
      const account = { member: member.id, login, accountId: String(id) };
      await api.post(`/connections/${connected.connection.id}/accounts`, account);
      return member;
    },
  };
}
