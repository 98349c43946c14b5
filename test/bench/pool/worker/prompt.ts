export const maxOutputTokens = 400;

/** A call's prompt. It opens with the call's number, by which the provider knows its timing. */
export function promptOf({ index, characters }) {
  return `${index} `.padEnd(characters, "const total = price * count; ");
}
