const entities = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" };
const decoded = (text) => text.replaceAll(/&(amp|lt|gt|quot|#39);/g, (_, name) => entities[name]);

export const textOf = (html) => decoded(html.replaceAll(/<[^<>]*>/g, "")).trim();

export function attributesOf(tag) {
  const pairs = [...tag.matchAll(/([\w-]+)="([^"]*)"/g)];
  return Object.fromEntries(pairs.map(([, name, value]) => [name, decoded(value)]));
}

/** Each form that posts to its page, with the fields that a browser would send untouched. */
export function formsIn(html) {
  return [...html.matchAll(/<form method="post"(?! action).*?<\/form>/gs)].map(([form]) => {
    const fields = {};
    const add = (name, value) =>
      Object.assign(fields, { [name]: [...(fields[name] ?? []), value] });
    for (const [tag] of form.matchAll(/<input [^>]*>/g)) {
      const { type, name, value, checked } = attributesOf(tag);
      const ticks = type === "checkbox" || type === "radio";
      if (!ticks || checked !== undefined) add(name, value ?? "");
    }
    for (const [, tag, text] of form.matchAll(/(<textarea [^>]*>)\n(.*?)<\/textarea>/gs)) {
      add(attributesOf(tag).name, decoded(text).replaceAll("\n", "\r\n"));
    }
    for (const [, tag, inner] of form.matchAll(/(<select [^>]*>)(.*?)<\/select>/gs)) {
      const options = [...inner.matchAll(/<option [^>]*>/g)].map(([option]) =>
        attributesOf(option),
      );
      add(attributesOf(tag).name, (options.find((one) => "selected" in one) ?? options[0]).value);
    }
    const { _form, ...rest } = fields;
    return { name: _form[0], fields: rest, html: form };
  });
}

export const formNamed = (html, name) => formsIn(html).find((form) => form.name === name);

/** What a page says, on one line. */
export function wordsIn(html) {
  return decoded(html.replaceAll(/<[^<>]*>/g, " ")).replaceAll(/\s+/g, " ");
}

export function refusalIn(html) {
  return textOf(/<p id="refusal"[^>]*>(.*?)<\/p>/s.exec(html)?.[1] ?? "");
}

/** Opens a page, and sends one of its forms with some fields changed. */
export async function fillIn(browser, path, name, changes = {}) {
  const form = formNamed((await browser.get(path)).text, name);
  if (!form) throw new Error(`${path} shows no form "${name}"`);
  const send = () => browser.post(path, name, { ...form.fields, ...changes });
  return { ...(await send()), again: send };
}
