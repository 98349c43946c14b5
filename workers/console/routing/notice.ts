import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { type BrowserVisit, cookieFor } from "../../sessions/session.ts";

const noticeSeconds = 60;
const noticeCharacters = 400;

/** Carries a sentence across one redirect. */
export function leaveNotice(visit: BrowserVisit, notice: string): void {
  const { name, options } = cookieFor(visit, "notice");
  const text = notice.slice(0, noticeCharacters).toWellFormed();
  setCookie(visit.http, name, text, { ...options, maxAge: noticeSeconds });
}

export function takeNotice(visit: BrowserVisit): string | undefined {
  const { name, options } = cookieFor(visit, "notice");
  return getCookie(visit.http, name) && deleteCookie(visit.http, name, options);
}
