import { sha256 } from "../../core/platform/digest.ts";
import script from "./console.served.js";
import base from "./styles/base.css";
import charts from "./styles/charts.css";
import code from "./styles/code.css";
import forms from "./styles/forms.css";
import layout from "./styles/layout.css";
import parts from "./styles/parts.css";
import tables from "./styles/tables.css";
import touch from "./styles/touch.css";
import work from "./styles/work.css";
import { markShape } from "./ui/icons.tsx";

const icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#b8860b" fill-rule="evenodd" d="${markShape}"/></svg>`;

export const assets = {
  "console.css": {
    type: "text/css; charset=utf-8",
    text: [base, layout, parts, tables, forms, code, charts, work, touch].join("\n"),
  },
  "console.js": { type: "text/javascript; charset=utf-8", text: script },
  "icon.svg": { type: "image/svg+xml", text: icon },
};

let version: string | undefined;

/** The address changes with the content, so a browser may keep what it got for good. */
export function assetUrl(name: keyof typeof assets): string {
  version ??= sha256(JSON.stringify(assets)).slice(0, 12);
  return `/assets/${name}?v=${version}`;
}
