import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

/** A prompt that was taken and not answered in this time is handed to someone else. */
const takenForMs = 15 * 60_000;

function isRunning(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

function writeWhole(path, text) {
  writeFileSync(`${path}.${process.pid}.draft`, text);
  renameSync(`${path}.${process.pid}.draft`, path);
}

/**
 * Prompts and answers as files, shared by any number of relays and answerers. A prompt's id is its
 * digest, so an answer outlives the run that asked for it. Whatever says that someone is waiting
 * carries that process's id, so a run that is killed leaves nothing to answer.
 */
export function openQueue(root, name) {
  if (!/^\w[\w-]*$/.test(name ?? ""))
    throw new Error("A queue's name is letters, digits and dashes.");
  const at = (...parts) => join(root, name, ...parts);
  for (const part of ["prompts", "answers", "waiting", "taken", "relays"]) {
    mkdirSync(at(part), { recursive: true });
  }

  const isAnswered = (id) => existsSync(at("answers", id));
  const waiting = () => {
    const marks = readdirSync(at("waiting")).sort();
    const live = marks.map((mark) => mark.split(".")).filter(([, , pid]) => isRunning(pid));
    return [...new Set(live.map(([, id]) => id))].filter((id) => !isAnswered(id));
  };

  /** Each hand-out is a numbered file that only one taker can make. */
  function tryToTake(id, now) {
    for (let turn = 0; ; turn++) {
      const path = at("taken", `${id}.${turn}`);
      try {
        writeFileSync(path, "", { flag: "wx" });
        return true;
      } catch (error) {
        if (error.code !== "EEXIST") throw error;
        if (now - statSync(path).mtimeMs < takenForMs) return false;
      }
    }
  }

  return {
    /** Keeps the queue open until the function that it returns is called. */
    hold(key) {
      const path = at("relays", `${process.pid}.${key}`);
      writeFileSync(path, "");
      return () => {
        rmSync(path, { force: true });
        writeFileSync(at("closed"), "");
      };
    },

    isClosed() {
      const relays = readdirSync(at("relays")).map((mark) => mark.split(".")[0]);
      return !relays.some(isRunning) && (relays.length > 0 || existsSync(at("closed")));
    },

    ask(prompt) {
      const id = createHash("sha256").update(prompt).digest("hex").slice(0, 16);
      const mark = at("waiting", `${Date.now()}.${id}.${process.pid}.${crypto.randomUUID()}`);
      writeWhole(at("prompts", id), prompt);
      writeFileSync(mark, "");
      return {
        answer: () => (isAnswered(id) ? readFileSync(at("answers", id), "utf8") : null),
        leave: () => rmSync(mark, { force: true }),
      };
    },

    waiting,

    /** The oldest prompt that nobody is answering. */
    take(now = Date.now()) {
      const id = waiting().find((one) => tryToTake(one, now));
      return id ? { id, prompt: readFileSync(at("prompts", id), "utf8") } : null;
    },

    /** The first answer stands, since a run may already have acted on it. */
    answer(id, text) {
      if (!/^[0-9a-f]{16}$/.test(id ?? "") || !existsSync(at("prompts", id))) {
        throw new Error(`${name} has no prompt ${id}.`);
      }
      if (!text.trim()) throw new Error("The answer is empty. Give it on standard input.");
      if (!isAnswered(id)) writeWhole(at("answers", id), text);
    },

    answered: () => readdirSync(at("answers")).length,
  };
}
