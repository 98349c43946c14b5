import { createHash } from "node:crypto";
import { signWebhook } from "../servers/github.ts";

export const webhookSecret = "a secret for test webhooks";

/** A project whose forge is never asked anything. Gives the address that its webhooks go to. */
export async function connectWithoutForge(api, repositoryId = 1) {
  const { id, webhookUrl } = await api.post("/connections", {
    forge: "github",
    apiUrl: `${api.server.url}/no-forge`,
    webhookSecret,
  });
  const project = { slug: "shop", repository: "acme/shop", repositoryId: String(repositoryId) };
  await api.post("/projects", { ...project, connectionId: id });
  return webhookUrl;
}

export const headOf = (number, push) =>
  createHash("sha1").update(`${number}/${push}`).digest("hex");

/** GitHub repeats a repository three times in a payload, each with dozens of addresses. */
function repositoryOf(id, links) {
  const urls = Array.from({ length: links }, (_, index) => [
    `resource_${index}_url`,
    `https://github.example/api/v3/repos/acme/shop/resource-${index}{/id}`,
  ]);
  return { id, name: "shop", full_name: "acme/shop", ...Object.fromEntries(urls) };
}

/** The payload of a pull request's `push`th push, or with 0 of its opening. 98 links make 25 KB. */
export function pullPayload(number, push, { links = 0, repositoryId = 1, ...fields } = {}) {
  const repository = repositoryOf(repositoryId, links);
  const head = headOf(number, push);
  return {
    action: push === 0 ? "opened" : "synchronize",
    number,
    before: headOf(number, push - 1),
    after: head,
    repository,
    pull_request: {
      id: number,
      number,
      state: "open",
      draft: false,
      merged: false,
      merged_at: null,
      title: `Change ${number}`,
      body: "Explains what changes, why it is needed, and how it was tested. ".repeat(8),
      html_url: `https://github.example/acme/shop/pull/${number}`,
      user: { id: 11, login: "author", type: "User" },
      author_association: "MEMBER",
      assignees: [],
      labels: [],
      merge_commit_sha: null,
      updated_at: new Date(1_800_000_000_000 + push * 1000).toISOString(),
      head: { ref: `change-${number}`, sha: head, repo: repository },
      base: { ref: "main", sha: headOf(0, 0), repo: repository },
      ...fields,
    },
  };
}

export function signedPull(number, push, options) {
  return signWebhook(webhookSecret, "pull_request", pullPayload(number, push, options));
}

export async function post(url, { headers, body }, moreHeaders = {}) {
  const response = await fetch(url, {
    method: "POST",
    headers: { ...headers, ...moreHeaders },
    body,
  });
  return { status: response.status, body: await response.json() };
}
