import { notFound } from "../../../core/platform/api/refusal.ts";
import { glossaryTopics } from "../../../core/platform/glossary.ts";
import { must } from "../../console/routing/fields.ts";
import { openPage } from "../../console/routing/page.ts";
import { Badge, Facts, Panel, Term, type Tone } from "../../console/ui/parts.tsx";
import { sentence } from "../../console/ui/words.ts";
import { openApiDocument } from "../../platform/openapi.ts";
import { type AnyOperation, fullPath } from "../../platform/operation.ts";

/** As much of JSON Schema as the reference reads. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

const deepest = 8;

function remark({ description, default: fallback }: Schema): string {
  const notes = [description, fallback !== undefined && `Default: ${JSON.stringify(fallback)}`];
  const text = notes.filter(Boolean).join(" ");
  return text && `  // ${text}`;
}

/** A schema in the notation of a TypeScript type, which is quicker to read than its JSON. */
function outline(schema: Schema, named: Record<string, Schema>, depth = 0): string {
  const inner = (part: Schema): string => outline(part, named, depth);
  if (depth > deepest) return "…";
  if (schema.$ref) return inner(named[schema.$ref.split("/").at(-1) ?? ""] ?? {});
  if (schema.allOf) return schema.allOf.map(inner).join(" & ");
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return options.map(inner).join(" | ");
  const values = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (Array.isArray(schema.type)) {
    return schema.type
      .map((type) => (type === "null" ? type : inner({ ...schema, type })))
      .join(" | ");
  }
  if (schema.items) return `[${inner(schema.items)}]`;

  const { properties, required = [], additionalProperties: rest } = schema;
  if (!properties && typeof rest === "object") return `{ [key]: ${inner(rest)} }`;
  if (!properties) return schema.format ?? schema.type ?? "any";

  const indent = "  ".repeat(depth);
  const lines = Object.entries(properties).map(([name, part]) => {
    const mark = required.includes(name) ? "" : "?";
    return `${indent}  ${name}${mark}: ${outline(part, named, depth + 1)}${remark(part)}`;
  });
  return ["{", ...lines, `${indent}}`].join("\n");
}

type Content = { content?: Record<string, { schema: Schema }> };
interface Described {
  parameters?: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

const methodTones: Record<string, Tone> = { GET: "plain", DELETE: "bad" };

function Route({ of, path = fullPath(of) }: { of: AnyOperation; path?: string }) {
  return (
    <span>
      <span class={`badge method ${methodTones[of.method] ?? "busy"}`}>{of.method}</span>
      <code>{path}</code>
    </span>
  );
}

export const referencePage = openPage({
  path: "/reference",
  access: "public",
  render: async ({ site }) => ({
    title: "API reference",
    wide: true,
    lead: (
      <>
        Send <code>Authorization: Bearer TOKEN</code>. <code>W</code> stands for{" "}
        <code>{"/v1/workspaces/{workspace}"}</code>. A list is <code>{"{data, next}"}</code>, an
        error is <code>application/problem+json</code> with a stable <code>code</code>, and a POST
        takes an <Term of="idempotency key" />.
      </>
    ),
    actions: (
      <a class="button" href="/openapi.json">
        openapi.json
      </a>
    ),
    body: site.chapters
      .filter(({ operations }) => operations.length > 0)
      .map(({ title, operations }) => (
        <Panel title={title} flush>
          <ul class="list">
            {operations.map((declared) => (
              <li class="spread">
                <a class="title" href={`/reference/${declared.name}`}>
                  <Route
                    of={declared}
                    path={fullPath(declared).replace("/v1/workspaces/{workspace}", "W")}
                  />
                </a>
                <small>{declared.summary}</small>
              </li>
            ))}
          </ul>
        </Panel>
      )),
  }),
});

/** Only the one operation is described, which takes a fraction of the whole document's time. */
function describe(declared: AnyOperation): [Described, Record<string, Schema>] {
  const { paths = {}, components } = openApiDocument([{ title: "", operations: [declared] }]);
  const [described] = Object.values(paths[fullPath(declared)] ?? {});
  return [described, (components?.schemas ?? {}) as Record<string, Schema>];
}

export const operationPage = openPage({
  path: "/reference/{name}",
  access: "public",
  async render({ params, site }) {
    const operations = site.chapters.flatMap((chapter) => chapter.operations);
    const found = operations.find(({ name }) => name === params.name);
    const declared = must(found ?? notFound("operation", params.name));
    const [{ parameters = [], requestBody, responses }, named] = describe(declared);

    const shape = (title: string, { content = {} }: Content = {}) =>
      Object.entries(content).map(([type, { schema }]) => (
        <Panel title={title} aside={type}>
          <pre>{outline(schema, named)}</pre>
        </Panel>
      ));
    const query = parameters.filter((parameter) => parameter.in === "query");
    const querySchema = {
      properties: Object.fromEntries(query.map(({ name, schema }) => [name, schema])),
      required: query.filter(({ required }) => required).map(({ name }) => name),
    };

    return {
      title: declared.summary,
      wide: true,
      crumbs: [["API reference", "/reference"]],
      lead: <Route of={declared} />,
      body: (
        <>
          <Facts
            of={[
              ["Open to", [declared.access].flat().map((who) => [<Badge>{who}</Badge>, " "])],
              ["Answers", Object.keys(responses).join(" or ").replace("default", "a refusal")],
              ["Rules", declared.rules?.join(" ").replaceAll("`", "")],
            ]}
          />
          {query.length > 0 && shape("Query", { content: { "": { schema: querySchema } } })}
          {shape("Body", requestBody)}
          {Object.entries(responses).map(([status, response]) =>
            shape(status === "default" ? "Refusal" : "Reply", response),
          )}
        </>
      ),
    };
  },
});

export const glossaryPage = openPage({
  path: "/glossary",
  access: "public",
  render: async () => ({
    title: "Glossary",
    lead: "Each word has one meaning here. Go back to return to where you were.",
    wide: true,
    body: Object.entries(glossaryTopics).map(([topic, terms]) => (
      <Panel title={topic} flush>
        <dl class="definitions">
          {Object.entries(terms).map(([term, meaning]) => (
            <div id={term.replaceAll(" ", "-")} class="entry">
              <dt>{sentence(term)}</dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </Panel>
    )),
  }),
});
