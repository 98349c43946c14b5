/** SARIF reads braces as placeholders and `[text](target)` as a link, even in plain text. */
export function plainMessage(text: string): { text: string } {
  const unlinked = text.includes("](") ? text.replaceAll(/[\\[\]]/g, "\\$&") : text;
  return { text: unlinked.replaceAll(/[{}]/g, "$&$&") };
}

export function artifactAt(path: string): object {
  const uri = path.toWellFormed().split("/").map(encodeURIComponent).join("/");
  return { uri, uriBaseId: "SRCROOT" };
}

export function logOf(run: object): object {
  const $schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
  return { $schema, version: "2.1.0", runs: [run] };
}
