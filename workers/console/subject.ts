import type { Env } from "../../adapters/platform/bindings.ts";
import type { Database } from "../../adapters/platform/database.ts";
import type { App, Chapter } from "../platform/operation.ts";
import { type AnyPage, type Insert, isOpenPage } from "./routing/page.ts";

/** What one part of an area adds to the product. */
export interface Subject extends Chapter {
  pages?: AnyPage[];
  /** What it shows on the pages of earlier areas. */
  inserts?: Insert[];
  /** Mounts what is neither an operation nor a page, such as a webhook. */
  mount?(app: App): void;
  /** Runs every minute, with a bounded amount of work. The usual path never depends on it. */
  sweep?(env: Env, db: Database, now: number): Promise<void>;
}

export function insertsOf(subjects: Subject[]): Insert[] {
  return subjects.flatMap(({ inserts = [] }) => inserts);
}

function withInsertedForms(declared: AnyPage, inserts: Insert[]): AnyPage {
  if (isOpenPage(declared) || !declared.slots) return declared;

  const forms = { ...declared.forms };
  for (const insert of inserts.filter(({ slot }) => declared.slots?.includes(slot))) {
    for (const [name, form] of Object.entries(insert.forms ?? {})) {
      if (name in forms) throw new Error(`${declared.path} has two forms named ${name}.`);
      forms[name] = form;
    }
  }
  return { ...declared, forms };
}

/** Every page, with the forms of what is inserted in it. */
export function pagesOf(subjects: Subject[]): AnyPage[] {
  const inserts = insertsOf(subjects);
  return subjects.flatMap(({ pages = [] }) =>
    pages.map((declared) => withInsertedForms(declared, inserts)),
  );
}
