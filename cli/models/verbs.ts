import { type Command, Option } from "commander";
import { type ClientOptions, clientCommand, clientFor } from "../platform/client/command.ts";
import {
  CliError,
  printable,
  printJson,
  printTable,
  readSecret,
  wholeNumber,
} from "../platform/terminal.ts";

interface SettingOptions {
  url?: string;
  model?: string;
  protocol?: string;
  keyEnv?: string;
  keyStdin?: boolean;
  context?: number;
  maxOutput?: number | "default";
  effort?: string;
  prices?: string;
}

/** A key is never an argument, which would leave it in the shell's history and the process list. */
async function keyFrom({ keyEnv, keyStdin }: SettingOptions): Promise<string | undefined> {
  if (keyEnv === undefined && !keyStdin) return undefined;

  const key = keyEnv === undefined ? await readSecret("Key") : process.env[keyEnv];
  if (key?.trim()) return key;
  // The name is not repeated, in case the key itself was given in its place.
  throw new CliError(
    keyStdin ? "Standard input held no key." : "--key-env names a variable that is not set.",
  );
}

function pricesFrom(list: string): Record<string, number | undefined> | null {
  if (list === "none") return null;

  const parts = list.split(",").map((part) => part.trim().replace(/^\$/, ""));
  if (parts.length < 2 || parts.length > 4 || !parts.every((part) => /^\d*\.?\d+$/.test(part))) {
    throw new CliError("--prices takes two to four amounts, such as 3,15 or 3,15,0.3,3.75.");
  }
  const [input, output, cachedInput, cacheWrite] = parts.map(Number);
  return { input, output, cachedInput, cacheWrite };
}

/** The fields of a model that the options give. The rest are undefined, and so are not sent. */
async function settingsFrom(options: SettingOptions): Promise<Record<string, unknown>> {
  return {
    baseUrl: options.url,
    model: options.model,
    protocol: options.protocol,
    contextTokens: options.context,
    maxOutputTokens: options.maxOutput === "default" ? null : options.maxOutput,
    effort: options.effort === "default" ? null : options.effort,
    prices: options.prices === undefined ? undefined : pricesFrom(options.prices),
    apiKey: await keyFrom(options),
  };
}

interface Model {
  slug: string;
  protocol: string;
  baseUrl: string;
  model: string;
  contextTokens: number;
  prices: { input: number; output: number } | null;
}

interface Assignment {
  purpose: string;
  tier: string;
  model: string | null;
  fallback: string | null;
  inherited: boolean;
}

const pathOf = (slug: string): string => `/models/${encodeURIComponent(slug)}`;

function show(models: Model[]): void {
  const rows = models.map(({ slug, protocol, model, baseUrl, contextTokens, prices }) => ({
    slug,
    protocol,
    model,
    url: baseUrl,
    context: contextTokens,
    "$ in/out": prices && `${prices.input}/${prices.output}`,
  }));
  printTable(rows, "No models. Add one with `assay models add`.");
}

async function list(options: ClientOptions): Promise<void> {
  const models = await Array.fromAsync(clientFor(options).list<Model>("/models"));
  if (options.json) printJson(models);
  else show(models);
}

async function save(
  method: string,
  path: string,
  fields: object,
  options: ClientOptions & SettingOptions,
): Promise<void> {
  const body = { ...fields, ...(await settingsFrom(options)) };
  const model = await clientFor(options).call<Model>(method, path, body);
  if (options.json) printJson(model);
  else show([model]);
}

async function tryModel(slug: string, options: ClientOptions): Promise<void> {
  type Trial = { works: boolean; status: string; detail: string | null; elapsedMs: number };
  const trial = await clientFor(options).post<Trial>(`${pathOf(slug)}/try`);
  if (options.json) printJson(trial);
  if (!trial.works) throw new CliError(printable(`${trial.detail} (${trial.status})`), 1);
  const told = `${slug} answered in ${trial.elapsedMs} ms. ${trial.detail ?? ""}`;
  if (!options.json) console.log(printable(told.trim()));
}

async function showAssignments(options: ClientOptions): Promise<void> {
  const { data } = await clientFor(options).get<{ data: Assignment[] }>("/model-assignments");
  if (options.json) return printJson(data);

  const rows = data
    .filter(({ tier, inherited }) => tier === "standard" || !inherited)
    .map(({ inherited, ...row }) => ({ ...row, by: inherited ? "default" : "assignment" }));
  printTable(rows, "");
}

async function assign(
  purpose: string,
  model: string | undefined,
  options: ClientOptions & { tier: string; fallback?: string; off?: boolean; inherit?: boolean },
): Promise<void> {
  if ([model, options.off, options.inherit].filter(Boolean).length !== 1) {
    throw new CliError("Give one of: a model, --off or --inherit.");
  }
  const path = `/model-assignments/${[purpose, options.tier].map(encodeURIComponent).join("/")}`;
  const body = options.inherit ? undefined : { model: model ?? null, fallback: options.fallback };
  await clientFor(options).call(body ? "PUT" : "DELETE", path, body);
  await showAssignments(options);
}

function withSettings(command: Command, required: boolean): Command {
  const protocol = new Option("--protocol <name>").choices(["openai", "anthropic"]);
  const needed = (flags: string, description: string): Option =>
    new Option(flags, description).makeOptionMandatory(required);
  return command
    .addOption(needed("--url <address>", "such as https://api.openai.com/v1"))
    .addOption(needed("--model <name>", "the provider's name for it"))
    .addOption(required ? protocol.default("openai") : protocol)
    .option("--key-env <variable>", "read the API key from this environment variable")
    .option("--key-stdin", "read the API key from standard input")
    .option("--context <tokens>", "its context window, if its server does not tell", wholeNumber)
    .option("--max-output <tokens>", "its longest answer with reasoning, or default", (value) =>
      value === "default" ? value : wholeNumber(value),
    )
    .option("--effort <level>", "how hard it thinks, such as low or high, or default")
    .option("--prices <in,out[,cached[,written]]>", "US dollars for a million tokens, or none");
}

export function modelsVerbs(program: Command): void {
  const models = program.command("models").description("manage the workspace's models");
  clientCommand(models, "list", "list models").action(list);

  withSettings(clientCommand(models, "add <slug>", "add a model"), true).action((slug, options) =>
    save("POST", "/models", { slug }, options),
  );
  withSettings(clientCommand(models, "set <slug>", "change a model or its key"), false).action(
    (slug, options) => save("PATCH", pathOf(slug), {}, options),
  );
  clientCommand(models, "remove <slug>", "remove a model").action(async (slug, options) => {
    await clientFor(options).call("DELETE", pathOf(slug));
  });
  clientCommand(models, "try <slug>", "send one small call; exit 1 if it fails").action(tryModel);

  clientCommand(models, "assignments", "show which model serves what").action(showAssignments);
  clientCommand(models, "assign <purpose> [model]", "for review, compose or conversation")
    .option("--tier <name>", "light, standard or deep", "standard")
    .option("--fallback <model>", "the model that answers during its outages")
    .option("--off", "keep this work away from every model")
    .option("--inherit", "remove the assignment")
    .action(assign);
}
