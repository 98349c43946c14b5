import { daySeconds } from "../../../core/platform/time.ts";
import { duration, figure, plural } from "../../../core/platform/wording.ts";

/** The API's names for the moment that every page calls "awaiting verdict". */
const awaitingVerdict = ["validating", "door_open", "door_opened"];

/** An enum value or a field's name as people read it: `in_progress` becomes "In progress". */
export function sentence(value: string): string {
  if (awaitingVerdict.includes(value)) return "Awaiting verdict";

  const spaced = value
    .replaceAll(/[_.-]/g, " ")
    .replaceAll(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`);
  const words = spaced.replaceAll(/\b(api|ci|ok|sql|tls|url)\b/g, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Whether the text is one of Assay's own ids, which mean nothing to a person. */
export function isId(text: string): boolean {
  return /^[a-z]{2,4}_[0-9a-z]{20,40}$/i.test(text);
}

export function compact(value: number): string {
  return value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
}

export function count(value: number, one: string, many?: string): string {
  return `${figure(value)} ${plural(value, one, many)}`;
}

export function exactTime(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
}

export function relativeTime(iso: string, now: number): string {
  const seconds = (Date.parse(iso) - now) / 1000;
  if (Math.abs(seconds) > 14 * daySeconds) return iso.slice(0, 10);
  if (seconds > -45 && seconds < 1) return "just now";

  const length = duration(Math.abs(seconds), { rough: true });
  return seconds > 0 ? `in ${length}` : `${length} ago`;
}
