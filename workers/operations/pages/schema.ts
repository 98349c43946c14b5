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
export function outline(schema: Schema, named: Record<string, Schema>, depth = 0): string {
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
