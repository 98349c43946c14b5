import { type Effort, effort, type ModelFacts } from "../../../core/models/model.ts";
import type { Fields } from "../../console/routing/fields.ts";
import { type Choice, Input, Pair, Select } from "../../console/ui/inputs.tsx";

const protocols: Choice[] = [
  ["openai", "OpenAI-compatible"],
  ["anthropic", "Anthropic"],
];

const efforts: Choice[] = [
  ["", "The provider's default"],
  ...effort.options.map((name): Choice => [name, name]),
];

const priceLabels = {
  input: "Input",
  cachedInput: "Cached input",
  cacheWrite: "Cache write",
  output: "Output",
};
const priceNames = Object.keys(priceLabels) as (keyof typeof priceLabels)[];

type Known = Omit<ModelFacts, "chosen"> & {
  protocol: string;
  baseUrl: string;
  hasApiKey: boolean;
  effort: Effort | null;
};

export function ModelFields({ of }: { of?: Known }) {
  const keyHint = of?.hasApiKey
    ? "Leave it empty to keep the stored key."
    : "Stored encrypted. A local server may need none.";
  return (
    <>
      <Pair>
        <Input name="slug" label="Your name for it" value={of?.slug} placeholder="main" required />
        <Select name="protocol" label="Protocol" choices={protocols} value={of?.protocol} />
      </Pair>
      <Input
        name="baseUrl"
        label="Address"
        type="url"
        value={of?.baseUrl}
        placeholder="https://api.openai.com/v1"
        required
      />
      <Pair>
        <Input name="model" label="The provider's name for it" value={of?.model} required />
        <Input name="apiKey" label="API key" type="password" hint={keyHint} />
      </Pair>
      {of && (
        <>
          <Pair>
            <Input
              name="contextTokens"
              label="Context, in tokens"
              type="number"
              value={of.contextTokens}
            />
            <Input
              name="maxOutputTokens"
              label="Longest answer, in tokens"
              type="number"
              value={of.maxOutputSet ? of.maxOutputTokens : undefined}
              hint="Reasoning included. Leave it empty to have it raised when an answer is cut off."
            />
          </Pair>
          <Select
            name="effort"
            label="Reasoning effort"
            choices={efforts}
            value={of.effort ?? ""}
          />
        </>
      )}
      <p class="muted">
        Prices, in US dollars for a million tokens. A budget in dollars needs them.
      </p>
      <Pair>
        {priceNames.map((name) => (
          <Input name={name} label={priceLabels[name]} type="number" value={of?.prices?.[name]} />
        ))}
      </Pair>
    </>
  );
}

export function modelFrom(fields: Fields): object {
  const prices = priceNames.flatMap((name) =>
    fields.optional(name) ? [[name, fields.number(name)]] : [],
  );
  const given = Object.entries({
    ...Object.fromEntries(
      ["slug", "protocol", "baseUrl", "model", "apiKey"].map((name) => [
        name,
        fields.optional(name),
      ]),
    ),
    contextTokens: fields.number("contextTokens"),
    maxOutputTokens: fields.number("maxOutputTokens") ?? null,
    effort: fields.optional("effort") ?? null,
    prices: prices.length > 0 ? Object.fromEntries(prices) : null,
  });
  return Object.fromEntries(given.filter(([, value]) => value !== undefined));
}
