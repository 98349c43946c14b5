import { apiClient } from "./api.ts";

export const workspacePrefix = "/v1/workspaces/{workspace}";

/** Every operation that a server's own OpenAPI document lists. */
export async function routesOf({ url }) {
  const { paths } = await apiClient(url).get("/openapi.json");
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, declared]) => ({
      name: `${method.toUpperCase()} ${path.replace(workspacePrefix, "W")}`,
      operationId: declared.operationId,
      method: method.toUpperCase(),
      path,
      access: declared["x-access"],
      body: declared.requestBody?.content["application/json"]?.schema,
      query: (declared.parameters ?? []).filter((parameter) => parameter.in === "query"),
    })),
  );
}

/** A path with each parameter filled by `idIn`, from the name of the list before it. */
export function fillPath(path, slug, idIn) {
  return path
    .replace(/\{(workspace|slug)\}/, slug)
    .replaceAll(/(?:([\w-]+))?\/\{\w+\}/g, (_all, list = "") => `${list}/${idIn(list)}`);
}

/** A body that passes validation, so that a refusal comes from the id in the path. */
export function exampleOf(schema, origin, name = "") {
  if (schema.enum) return schema.enum[0];
  if (schema.type === "object") {
    const field = (key) => [key, exampleOf(schema.properties[key], origin, key)];
    return Object.fromEntries((schema.required ?? []).map(field));
  }
  if (schema.format === "uri") return `${origin}/healthz`;
  const byType = { integer: 1, number: 1, boolean: true, array: [] };
  return /digest/i.test(name) ? "0".repeat(64) : (byType[[schema.type].flat()[0]] ?? "text");
}

/** Each GET of a filled workspace, plain and with each filter that it has a value for. */
export function readsOf(routes, { slug, ids }) {
  const known = {
    item: ids.items,
    review: ids.reviews,
    project: ids.projects,
    requirement: ids.requirements,
  };
  const valuesOf = ({ name, schema }) =>
    schema.enum ?? [{ ...known, practice: "no-focused-tests" }[name] ?? []].flat();

  return routes
    .filter(
      ({ method, path, access }) =>
        method === "GET" && !access.includes("public") && !/exports|wake/.test(path),
    )
    .flatMap((route) => {
      const path = fillPath(route.path, slug, (list) => ids[list] ?? "1");
      const filters = route.query.flatMap((one) => valuesOf(one).map((value) => [one.name, value]));
      const filtered = filters.map(([key, value]) => ({
        name: `${route.name}?${key}${/^\w{3}_/.test(value) ? "" : `=${value}`}`,
        path: `${path}?${key}=${value}`,
      }));
      return [{ name: route.name, path }, ...filtered];
    });
}
