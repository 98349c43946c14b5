import * as z from "zod";
import { sha256 } from "../platform/digest.ts";

/** A repository's path, or its owner's. */
export const forgePath = z
  .string()
  .trim()
  .max(1000)
  .regex(/^(?!.*(^|\/)\.\.?(\/|$))[\w.+-]+(\/[\w.+-]+)*$/, "use a path such as owner/name");

export function tokenDigestOf(token: string): string {
  return sha256(token.trim()).slice(0, 12);
}

/** An app's identity. Its key is PEM, as the forge issues it or in PKCS#8. */
export interface AppCredentials {
  id: string;
  privateKey: string;
}

/** All that it takes to call a forge. With neither token nor app, only public data can be read. */
export interface ForgeAccess {
  /** The name of one of the forges in `adapters/forges/services/`. */
  forge: string;
  apiUrl: string;
  token?: string | null;
  app?: AppCredentials | null;
}

/** A repository, by whichever of its two names is known. The id outlives renames and transfers. */
export interface RepositoryName {
  id: string | null;
  path: string | null;
  /** The app installation that reaches it. Looked up when it is not known. */
  installationId?: string | null;
}
