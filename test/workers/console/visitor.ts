import { apiClient } from "../../support/api.ts";
import { fillIn, wordsIn } from "./html.ts";

/** A browser with no script: it keeps cookies, names its origin, and follows no redirect. */
export function visitor(origin) {
  const cookies = new Map();

  async function send(path, init = {}) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(new URL(path, origin), {
      ...init,
      headers: { cookie, ...init.headers },
      redirect: "manual",
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    const { status, headers } = response;
    return { status, headers, location: headers.get("location"), text: await response.text() };
  }

  return {
    cookies,
    get: (path) => send(path),
    post(path, form, fields = {}, headers = { origin }) {
      const entries = Object.entries({ _form: form, ...fields });
      const pairs = entries.flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
      return send(path, { method: "POST", body: new URLSearchParams(pairs), headers });
    },
  };
}

export async function joinedBy(url) {
  const browser = visitor(new URL(url).origin);
  const { status, text } = await browser.post(url, "join");
  if (status !== 303) throw new Error(`the link did not sign in: ${status} ${text}`);
  return browser;
}

/** A member's browser, signed in by invitation. */
export async function signedIn(workspace, memberId) {
  return joinedBy((await workspace.post(`/members/${memberId}/invitations`)).url);
}

export async function operatorLink({ url, adminToken }) {
  return (await apiClient(url, adminToken).post("/v1/sign-in-links")).url;
}

/** The operator's own member at the console, with paths below the workspace. */
export async function adminAt(api) {
  return seatAt(api, (await api.get("/me")).id);
}

export async function seatAt(api, memberId) {
  const browser = await signedIn(api, memberId);
  const base = `/w/${api.slug}`;
  const address = (path) => (path.startsWith(base) ? path : base + path);
  async function open(path) {
    const reply = await browser.get(address(path));
    return reply.location ? open(reply.location) : { ...reply, path };
  }
  return {
    open,
    read: async (path) => wordsIn((await open(path)).text),
    /** Sends a form, and gives the status of the post with the words of the page that follows. */
    async submit(path, form, changes) {
      const { status, location, text } = await fillIn(browser, address(path), form, changes);
      const shown = location ? (await browser.get(location)).text : text;
      return { status, location, words: wordsIn(shown) };
    },
  };
}
