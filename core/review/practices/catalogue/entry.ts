import type { Script } from "../../examine/scripts/script.ts";
import type { DefinitionInput } from "../definition.ts";

export interface Written extends Omit<DefinitionInput, "group" | "script"> {
  /** Whether it is on wherever nobody has chosen. */
  startsOn: boolean;
  /** The name is stored in definitions and feeds version ids, so it never changes. */
  script?: { bundled: string; run: Script };
}

/** The practices of one group, by slug. */
export type Group = Record<string, Written>;

/** Globs of program text, so that a change to prose or settings alone costs no model call. */
export const codePaths = [
  "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro,py,rb,go,rs,java,kt,scala,groovy,clj,ex,exs,erl}",
  "*.{c,cc,cpp,cxx,h,hpp,m,mm,cs,fs,swift,dart,php,lua,pl,r,R,jl,hs,ml,zig,sol,sh,bash,ps1,sql}",
];

export const prosePaths = ["*.{md,mdx,markdown,rst,adoc,org,svg,po,csv}"];

export const testPaths = [
  "{test,tests,spec,__tests__,e2e}",
  "*{.test,.spec,_test,_spec,Test,Tests}.*",
  "test_*",
];

/** A practice that reads the description is measured again when that is edited. */
export const onEdits: DefinitionInput["reviewOn"] = {
  events: ["opened", "reopened", "ready", "pushed", "edited"],
};

/** The same rule for the files of a scan. */
export function forScans(written: Written, title: string): Written {
  return { ...written, title, kinds: ["file"], reads: { file: "required" } };
}
