import { ciSystems } from "../../../adapters/forges/services/ci.ts";
import { provesJob } from "../../forges/ci.ts";
import { fieldsOf, git } from "../../platform/git.ts";

const forgeTokens = ciSystems.flatMap(({ tokenVariables }) => tokenVariables);

export function isCredential(variable: string): boolean {
  const ours = /^ASSAY_\w*(?:TOKEN|KEY)$/.test(variable);
  return ours || forgeTokens.includes(variable) || provesJob(variable);
}

/** A checkout keeps its token in a header, an included file, or the remote's address. */
function holdsCredential(entry: string): boolean {
  const [key = "", value = ""] = entry.split("\n");
  if (/^http\.(?:.*\.)?extraheader$/.test(key)) return true;

  const address = URL.parse(key.startsWith("url.") ? key.slice("url.".length) : value);
  const secret = address?.protocol.startsWith("http") && (address.password || address.username);
  const cloneTokens = ciSystems.map(({ cloneTokenVariable: name }) => name && process.env[name]);
  return Boolean(secret) && !cloneTokens.includes(secret || "");
}

/** Names a credential that a test could read from this process or its checkout, if there is one. */
export async function credentialNear(folder: string): Promise<string | null> {
  const variable = Object.keys(process.env).find((name) => process.env[name] && isCredential(name));
  if (variable) return variable;

  const entries = fieldsOf(await git(folder, "config", "--list", "-z"));
  return entries.some(holdsCredential) ? "the token in git's configuration" : null;
}
