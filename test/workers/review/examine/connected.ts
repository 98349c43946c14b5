import { lines } from "../../../core/review/examine/capture.ts";
import { connectForge } from "../../../servers/forge/connect.ts";
import { practicesAsked } from "../../../support/answers.ts";
import { reviewing } from "./setup.ts";

export const files = { "src/a.ts": lines(40) };
export const edit = (word) => ({ "src/a.ts": lines(40).replace("line 30;", word) });

export async function connected(practices, answer) {
  const setup = await reviewing(practices, answer);
  const asked = (slug) =>
    setup.model.requests.filter((request) => practicesAsked(request).includes(slug));
  return { ...setup, ...(await connectForge(setup.api, { files })), asked };
}
