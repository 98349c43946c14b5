import { apiClient } from "../../support/api.ts";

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
