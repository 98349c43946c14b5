import { type Command, Option } from "commander";
import { type Cell, wholeNumber } from "../terminal.ts";
import type { ApiClient } from "./client.ts";
import { clientCommand, clientFor, show, showList } from "./command.ts";
import operations from "./operations.json" with { type: "json" };
import { ProjectOption, type ProjectOptions, projectOf, withQuery } from "./project.ts";

/** One field of an operation's query or body, as the OpenAPI document gives it. */
interface Field {
  type: string;
  list?: boolean;
  choices?: string[];
  about?: string;
  required?: boolean;
}

interface Declared {
  method: string;
  path: string;
  summary: string;
  fields: Record<string, Field>;
}

/** Turns what a person typed, such as a name, into the id that the operation takes. */
type Finder = (typed: string, client: ApiClient, options: ProjectOptions) => Promise<string>;

type Manner<Reply> = {
  find?: Record<string, Finder>;
  /** Fields that are not offered as options. */
  without?: string[];
} & (
  | { row(row: Reply): Record<string, Cell>; whenEmpty: string }
  | { lines(reply: Reply): string[]; wentWell?(reply: Reply): boolean }
);

function optionOf(name: string, { type, list, choices, about, required }: Field): Option {
  const flag = `--${name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const value = `<${type === "integer" ? "number" : "value"}${list ? "..." : ""}>`;
  const option = new Option(type === "boolean" ? flag : `${flag} ${value}`, about);
  if (choices) option.choices(choices);
  if (type === "integer") option.argParser(wholeNumber);
  return option.makeOptionMandatory(required === true);
}

/**
 * Adds a verb that calls one operation. Each argument in `usage` names one of its fields or path
 * parameters. Its other fields become options, and its summary the help.
 */
export function declaredVerb<Reply>(
  parent: Command,
  usage: string,
  name: keyof typeof operations,
  manner: Manner<Reply>,
): Command {
  const { method, path, summary, fields }: Declared = operations[name];
  const verb = clientCommand(
    parent,
    usage,
    summary.replace(/^./, (first) => first.toLowerCase()),
  );
  const named = verb.registeredArguments.map((argument) => {
    const { choices, about = "" } = fields[argument.name()] ?? {};
    if (choices) argument.choices(choices);
    argument.description = about || (choices?.join(", ") ?? "");
    return argument.name();
  });
  const offered = Object.entries(fields).filter(
    ([field]) => !named.includes(field) && !manner.without?.includes(field),
  );
  for (const [field, declared] of offered) verb.addOption(optionOf(field, declared));
  const ofProject = path.includes("{project}");
  if (ofProject) verb.addOption(new ProjectOption());

  return verb.action(async () => {
    const options = verb.opts();
    const client = clientFor(options);
    const given: Record<string, string> = Object.fromEntries([
      ...offered.map(([field]) => [field, options[field]]),
      ...named.map((field, index) => [field, verb.processedArgs[index]]),
      ...(ofProject ? [["project", await projectOf(client, options)]] : []),
    ]);
    for (const [field, find] of Object.entries(manner.find ?? {})) {
      if (given[field] !== undefined) given[field] = await find(given[field], client, options);
    }

    const address = path.replaceAll(/\{(\w+)\}/g, (_, key) => encodeURIComponent(given[key] ?? ""));
    const input = Object.fromEntries(Object.keys(fields).map((field) => [field, given[field]]));
    if ("row" in manner)
      return showList(options, withQuery(address, input), manner.row, manner.whenEmpty);

    const body = Object.keys(fields).length > 0 ? input : undefined;
    const reply = await client.call<Reply>(method, address, body);
    show(options, reply, manner.lines);
    if (manner.wentWell?.(reply) === false) process.exitCode = 1;
  });
}
