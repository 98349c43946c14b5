import type { RepositoryName } from "../../../../core/forges/access.ts";
import type { Repository } from "../../../../core/forges/forge.ts";
import { type ForgeClient, segment, segments } from "../../http/client.ts";
import { absentAsNull, fail } from "../../http/errors.ts";
import { repository } from "./shapes.ts";

/**
 * Where a repository is on GitHub or Gitea, whose routes go by path. A path can change, and can
 * then be taken by another repository, so the id has the last word.
 */
export class Place {
  /** The forge's root. */
  readonly root: ForgeClient;
  /** Below `/repos/OWNER/NAME`. */
  readonly api: ForgeClient;
  readonly #name: RepositoryName;

  /** `name` is kept up to date, for whoever else holds it. */
  constructor(root: ForgeClient, name: RepositoryName) {
    this.root = root;
    this.#name = name;
    this.api = root.below(async () => `/repos/${segments(await this.path())}`);
  }

  async path(): Promise<string> {
    return this.#name.path ?? (await this.repository()).path;
  }

  async repository(): Promise<Repository> {
    const { id, path } = this.#name;
    const named = path === null ? null : this.root.get(repository, `/repos/${segments(path)}`);
    let found = await (id === null ? named : named?.catch(absentAsNull));
    if (id !== null && found?.id !== id) {
      found = await this.root.get(repository, `/repositories/${segment(id)}`);
    }
    if (!found) return fail("not_found", "The project names no repository.");

    this.#name.path = found.path;
    return found;
  }

  /** Reads again at the right path if `read` shows that another repository has taken ours. */
  async checked<Value>(
    read: () => Promise<Value>,
    repositoryOf: (value: Value) => string | undefined,
  ): Promise<Value> {
    const value = await read();
    const seen = repositoryOf(value);
    if (seen === undefined || this.#name.id === null || seen === this.#name.id) return value;

    await this.repository();
    return read();
  }
}
