import type * as z from "zod";
import { forgeFor } from "../../../../../adapters/forges/connections.ts";
import { openCheckout } from "../../../../../adapters/review/examine/checkouts/open.ts";
import type { LoadableRepository } from "../../../../../adapters/review/feedback/conversations.ts";
import { reviewScopeOf } from "../../../../../adapters/review/practices/practices.ts";
import { type Answer, isForgeFailure } from "../../../../../core/forges/failure.ts";
import type { Forge } from "../../../../../core/forges/forge.ts";
import type { ToolCall } from "../../../../../core/models/call.ts";
import { isRefusal, parseInput, parseJson } from "../../../../../core/platform/api/refusal.ts";
import { shorten } from "../../../../../core/platform/wording.ts";
import type { Checkout } from "../../../../../core/review/examine/checkouts/checkout.ts";
import { checkoutAt } from "../../../../../core/review/examine/sources/capture.ts";
import { toolShapes } from "../../../../../core/review/feedback/conversation.ts";
import type { TaskContext } from "../../../platform/handler.ts";

const resultCharacters = 8000;
const filesListed = 150;
const linesRead = 200;

async function defaultHead(forge: Forge): Answer<string> {
  const repository = await forge.repository();
  if (isForgeFailure(repository)) return repository;
  const commit = await forge.commit(repository.defaultBranch);
  return isForgeFailure(commit) ? commit : commit.sha;
}

function listing(paths: string[]): unknown {
  return { total: paths.length, paths: paths.slice(0, filesListed) };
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

  async use(call: ToolCall): Promise<string> {
    return shorten(JSON.stringify(await this.#run(call)), resultCharacters);
  }

  #run({ name, arguments: text }: ToolCall): unknown {
    const given = <Input>(shape: z.ZodType<Input>, use: (input: Input) => Promise<unknown>) => {
      const json = parseJson(text, "arguments");
      const input = isRefusal(json) ? json : parseInput(shape, json.value, "arguments");
      return isRefusal(input) ? { error: input.detail } : use(input.value);
    };
    if (name === "load_repository") {
      return given(toolShapes[name], ({ project, commit }) => this.#load(project, commit));
    }

    const checkout = this.#checkout;
    if (!checkout) return { error: "Load a repository first." };
    switch (name) {
      case "list_files":
        return given(toolShapes[name], async ({ glob }) => listing(await checkout.listFiles(glob)));
      case "search":
        return given(toolShapes[name], (query) => checkout.search(query));
      case "read_file":
        return given(toolShapes[name], async ({ path, startLine = 1 }) => {
          const lines = (await checkout.readFile(path))?.split("\n");
          if (!lines) return { error: "There is no such text file." };
          const part = lines.slice(startLine - 1, startLine - 1 + linesRead);
          return {
            lines: lines.length,
            text: part.map((line, index) => `${startLine + index} ${line}`),
          };
        });
      default:
        return { error: "There is no such tool." };
    }
  }

  async #load(slug: string, commit: string | undefined): Promise<unknown> {
    const { env, db, workspaceId } = this.#context;
    const wanted = this.#loadable.find((one) => one.slug === slug);
    if (!wanted || (commit && !wanted.commits.includes(commit))) {
      return { error: "Only the projects and commits in the context documents can be loaded." };
    }

    const [forge, scope] = await Promise.all([
      forgeFor(env, db, wanted.projectId),
      reviewScopeOf(db, workspaceId, wanted.projectId),
    ]);
    if (!scope.reviewed) return { error: "The project is outside the review scope." };
    if (isForgeFailure(forge)) return { error: forge.detail };
    const head = commit || (await defaultHead(forge));
    if (isForgeFailure(head)) return { error: head.detail };

    const name = checkoutAt(wanted.projectId, head, scope.ignorePaths);
    const checkout = await openCheckout(env, workspaceId, name, async () => forge);
    if (isForgeFailure(checkout)) return { error: checkout.detail };
    this.#checkout = checkout;
    return { commit: head, files: listing(await checkout.listFiles()) };
  }
}
