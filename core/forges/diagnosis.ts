import * as z from "zod";
import type { ForgeFailure } from "./failure.ts";
import type { ForgeWebhook } from "./setup.ts";

/** One thing that was checked. A `warning` leaves reviews working; a `problem` does not. */
export const diagnosis = z
  .object({
    check: z.string(),
    state: z.enum(["ok", "unknown", "warning", "problem"]),
    detail: z.string(),
  })
  .meta({ id: "Diagnosis" });
export type Diagnosis = z.infer<typeof diagnosis>;

export function diagnoseFailure(
  check: string,
  failure: ForgeFailure,
  needs: string,
  state: Diagnosis["state"] = "problem",
): Diagnosis {
  if (failure.failed === "unsupported") return { check, state, detail: failure.detail };

  const causes: Partial<Record<ForgeFailure["failed"], string>> = {
    revoked: "The forge rejects the credential. Replace it.",
    forbidden: `The credential lacks ${needs}.`,
    not_found: `It is missing or turned off, or the credential lacks ${needs}.`,
  };
  const cause = causes[failure.failed] ?? "It could not be checked.";
  return { check, state, detail: `${cause} ${failure.detail}` };
}

interface WebhookFacts {
  /** The forge's own entry for our address. Undefined if it has none, and null if it will not say. */
  hook: ForgeWebhook | null | undefined;
  /** Of the connection's deliveries; if the repository has no webhook, of those that name it. */
  lastArrivedAt: number | null;
  secretReplacedAt: number | null;
  /** When a poll last found a change that no webhook had told. */
  missedAt: number | null;
  polled: boolean;
}

export function diagnoseWebhook({
  hook,
  lastArrivedAt,
  secretReplacedAt,
  missedAt,
  polled,
}: WebhookFacts): Diagnosis {
  const check = "webhook";
  const fault = (cause: string): Diagnosis =>
    polled
      ? { check, state: "warning", detail: `${cause} Polling finds the changes, minutes later.` }
      : { check, state: "problem", detail: `${cause} The project is not polled either.` };

  if (hook?.trouble) return fault(`The forge's last delivery failed: ${hook.trouble}.`);
  if (hook?.active === false) return fault("The webhook is switched off on the forge.");
  if (hook === undefined && (lastArrivedAt === null || missedAt !== null)) {
    return fault("The repository has no webhook for this server.");
  }
  if (secretReplacedAt !== null && (lastArrivedAt ?? 0) < secretReplacedAt) {
    return fault(
      "The secret was replaced, and no webhook has arrived with the new one. Mend the webhook.",
    );
  }
  if (lastArrivedAt === null) {
    const none = hook
      ? "The forge has the webhook, but none has arrived"
      : "No webhook has ever arrived";
    return fault(`${none}: the forge cannot reach this server, or has the wrong secret.`);
  }

  const last = new Date(lastArrivedAt).toISOString();
  if ((missedAt ?? 0) > lastArrivedAt)
    return fault(`Work has changed since the last one, at ${last}.`);
  if (hook === undefined) {
    const detail = `The last one arrived at ${last}, but the repository has no webhook of its own for this server. Its organisation may have one.`;
    return { check, state: "unknown", detail };
  }
  return { check, state: "ok", detail: `The last one arrived at ${last}.` };
}

/** The secrets that a workflow of the runner's cannot do without. None for any other workflow. */
export function runnerSecrets(workflow: string, suppliedByForge: Set<string>): string[] {
  const code = workflow.replaceAll(/^[ \t]*#.*/gm, "");
  if (!/\bassay\S{0,100}\s+(--\s+)?runner\b/.test(code)) return [];

  // A secret that is followed by `||` has something to fall back on.
  const used = code.matchAll(/\bsecrets\.(\w+)\b(?!\s*\|\|)/g);
  const names = new Set([...used].map(([, name = ""]) => name.toUpperCase()));
  return [...names.difference(suppliedByForge)];
}
