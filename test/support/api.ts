import { randomUUID } from "node:crypto";

/** Calls routes below `base` with one token. `send` gives any reply; the verbs insist on a 2xx. */
export function apiClient(base, token) {
  async function send(method, path, body, headers = {}) {
    const raw = typeof body === "string" || body instanceof Uint8Array;
    const response = await fetch(base + path, {
      method,
      headers: {
        "content-type": "application/json",
        ...(token && { authorization: `Bearer ${token}` }),
        ...headers,
      },
      body: raw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const json = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      headers: response.headers,
      body: json ? JSON.parse(text) : text,
    };
  }

  const insist = (method) => async (path, body, headers) => {
    const reply = await send(method, path, body, headers);
    if (reply.status >= 300) {
      throw new Error(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
    }
    return reply.status === 204 ? null : reply.body;
  };

  return {
    base,
    token,
    send,
    get: insist("GET"),
    post: insist("POST"),
    put: insist("PUT"),
    patch: insist("PATCH"),
    delete: insist("DELETE"),
    as: (otherToken) => apiClient(base, otherToken),
  };
}

/** A new workspace on a server, as its admin. Paths are below `/v1/workspaces/{slug}`. */
export async function createWorkspace(server, settings) {
  const slug = `w${randomUUID().slice(0, 13)}`;
  const operator = apiClient(`${server.url}/v1/workspaces`, server.adminToken);
  const { id } = await operator.post("", { slug, name: "Test workspace" });
  const api = apiClient(`${operator.base}/${slug}`, server.adminToken);
  if (settings) await api.patch("", settings);

  return {
    ...api,
    id,
    slug,
    server,
    /** A new member's client, with their `id`. */
    async member(role, name = `Some ${role}`) {
      const member = await api.post("/members", { name, role });
      const { token } = await api.post("/tokens", { kind: "member", member: member.id });
      return { ...api.as(token), id: member.id };
    },
    /** A runner's or reporter's client. */
    async agent(kind, project) {
      return api.as((await api.post("/tokens", { kind, project })).token);
    },
  };
}
