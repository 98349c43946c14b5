import type { Refusal } from "../../../core/platform/api/refusal.ts";
import { httpStatus } from "../../platform/problem.ts";
import { type Drawing, DrawingContext } from "../ui/drawing.ts";
import { Layout } from "../ui/layout.tsx";
import { refusalInWords } from "../ui/problems.ts";
import type { View } from "./page.ts";
import { sealSecrets } from "./secrets.ts";

function headersFor({ postsTo = "" }: Drawing, secure: boolean): Record<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    `form-action 'self' ${postsTo}`.trim(),
    "frame-ancestors 'none'",
    "base-uri 'none'",
  ];
  return {
    "content-security-policy": policy.join("; "),
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
    ...(secure && { "strict-transport-security": "max-age=31536000" }),
  };
}

export async function respond(view: View, drawing: Drawing, refusal?: Refusal): Promise<Response> {
  const { http, origin } = drawing.context;
  const drawn = () =>
    (
      <DrawingContext.Provider value={drawing}>
        <Layout view={view} />
      </DrawingContext.Provider>
    ).toString();

  // Only drawing a refused form tells which fields it has, and so where each problem belongs.
  if (drawing.failure) {
    await drawn();
    await sealSecrets(drawing.context, drawing.failure);
  }
  const document = await drawn();

  const status = refusal ? httpStatus[refusal.refused] : 200;
  const headers = headersFor(drawing, origin.startsWith("https:"));
  return http.html(`<!doctype html>${document}`, status, headers);
}

const headings: Partial<Record<Refusal["refused"], string>> = {
  not_found: "Nothing here",
  forbidden: "Not open to you",
  gone: "No longer here",
  unavailable: "Something went wrong",
};

export function respondRefused(refusal: Refusal, drawing: Drawing): Promise<Response> {
  const home = "base" in drawing.context ? drawing.context.base : "/";
  const view = {
    title: headings[refusal.refused] ?? "That did not work",
    lead: !drawing.failure && refusalInWords(refusal),
    body: (
      <p>
        <a class="button" href={home}>
          Go to the start
        </a>
      </p>
    ),
  };
  return respond(view, drawing, refusal);
}
