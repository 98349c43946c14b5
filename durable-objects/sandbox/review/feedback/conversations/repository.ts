import { forgeFor } from "../../../../../adapters/forges/connections.ts";
import { openCheckout } from "../../../../../adapters/review/examine/checkouts/open.ts";
import type { LoadableRepository } from "../../../../../adapters/review/feedback/conversations.ts";
import { reviewScopeOf } from "../../../../../adapters/review/practices/practices.ts";
import { type Answer, isForgeFailure } from "../../../../../core/forges/failure.ts";
import type { Forge } from "../../../../../core/forges/forge.ts";
import { isRefusal, parseInput } from "../../../../../core/platform/api/refusal.ts";
import type { Checkout } from "../../../../../core/review/examine/checkouts/checkout.ts";
import { useTool } from "../../../../../core/review/examine/prompts/tools.ts";
import { checkoutAt } from "../../../../../core/review/examine/sources/capture.ts";
import { loadCall } from "../../../../../core/review/feedback/conversation.ts";
import type { TaskContext } from "../../../platform/handler.ts";

const filesListed = 150;

async function defaultHead(forge: Forge): Answer<string> {
  const repository = await forge.repository();
  if (isForgeFailure(repository)) return repository;
  const commit = await forge.commit(repository.defaultBranch);
  return isForgeFailure(commit) ? commit : commit.sha;
}

/** The tools of one turn. They reach only repositories that the developer has had feedback in. */
export class RepositoryReader {
  readonly #context: TaskContext;
  readonly #loadable: LoadableRepository[];
  #checkout: Checkout | null = null;

  constructor(context: TaskContext, loadable: LoadableRepository[]) {
    this.#context = context;
    this.#loadable = loadable;
  }

  /** The lines that answer one call. */
  async use(call: Record<string, unknown>): Promise<string[]> {
    if (call.tool !== "load_repository") {
      return this.#checkout ? useTool(this.#checkout, call) : ["Load a repository first."];
    }
    const input = parseInput(loadCall, call, "call");
    return isRefusal(input) ? [input.detail] : this.#load(input.value.project, input.value.commit);
  }

  async #load(slug: string, commit: string | undefined): Promise<string[]> {
    const { env, db, workspaceId } = this.#context;
    const wanted = this.#loadable.find((one) => one.slug === slug);
    if (!wanted || (commit && !wanted.commits.includes(commit))) {
      return ["Only the projects and commits in the context documents can be loaded."];
    }

    const [forge, scope] = await Promise.all([
      forgeFor(env, db, wanted.projectId),
      reviewScopeOf(db, workspaceId, wanted.projectId),
    ]);
    if (!scope.reviewed) return ["The project is outside the review scope."];
    if (isForgeFailure(forge)) return [forge.detail];
    const head = commit || (await defaultHead(forge));
    if (isForgeFailure(head)) return [head.detail];

    const name = checkoutAt(wanted.projectId, head, scope.ignorePaths);
    const checkout = await openCheckout(env, workspaceId, name, async () => forge);
    if (isForgeFailure(checkout)) return [checkout.detail];
    this.#checkout = checkout;
    const files = await useTool(checkout, { tool: "list_files" });
    return [`Loaded ${head}.`, ...files.slice(0, 1 + filesListed)];
  }
}
