/** An enum value as people read it: `in_progress` becomes "In progress". */
export function sentence(value: string): string {
  const spaced = value.replaceAll(/[_.-]/g, " ");
  const words = spaced.replaceAll(/\b(api|ci|ok|sql|tls)\b/g, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function figure(value: number): string {
  return value.toLocaleString("en");
}

export function compact(value: number): string {
  return value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
}

export function count(value: number, one: string, many = `${one}s`): string {
  return `${figure(value)} ${value === 1 ? one : many}`;
}

export function dollars(value: number): string {
  const maximumFractionDigits = value < 0.1 ? 4 : 2;
  return value.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits });
}

const units = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
] as const;

/** A length of time in the largest unit that keeps it whole, or else roughly. */
export function duration(seconds: number, { rough = false } = {}): string {
  const fits = ([, size]: (typeof units)[number]): boolean =>
    seconds >= size && (rough || seconds % size === 0);
  const [unit, size] = units.find(fits) ?? units[3];
  return count(Math.round(seconds / size), unit);
}

export function exactTime(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
}

export function relativeTime(iso: string, now: number): string {
  const seconds = (Date.parse(iso) - now) / 1000;
  if (Math.abs(seconds) > 14 * 86_400) return iso.slice(0, 10);
  if (seconds > -45 && seconds < 1) return "just now";

  const length = duration(Math.abs(seconds), { rough: true });
  return seconds > 0 ? `in ${length}` : `${length} ago`;
}
