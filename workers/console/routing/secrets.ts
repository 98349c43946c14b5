import { decrypt, encrypt } from "../../../adapters/platform/encryption.ts";
import { type Refusal, refuseField } from "../../../core/platform/api/refusal.ts";
import type { Failure } from "../ui/drawing.ts";
import type { Fields } from "./fields.ts";
import type { OpenContext } from "./page.ts";

const marker = "assay-sealed:";

/** A seal opens only in its own field, of its own page, for the person who typed it. */
function placeOf({ http, seats }: OpenContext, name: string): string {
  return JSON.stringify([http.req.path, name, seats.map(({ personId }) => personId).sort()]);
}

/** A refused form gets each typed key back encrypted: the retry sends it, and no page holds it. */
export async function sealSecrets(context: OpenContext, failure: Failure): Promise<void> {
  for (const [name, { secret }] of failure.drawn) {
    const typed = failure.fields.text(name);
    if (!secret || !typed || typed.includes(marker)) continue;

    const note = JSON.stringify({ place: placeOf(context, name), typed });
    failure.fields.replace(name, marker + (await encrypt(context.env, note)));
  }
}

export async function openSecrets(context: OpenContext, fields: Fields): Promise<Refusal | null> {
  for (const name of fields.all("_sealed")) {
    const sealed = fields.text(name);
    if (!sealed.includes(marker)) continue;

    const note = await decrypt(context.env, sealed.slice(marker.length))
      .then(JSON.parse)
      .catch(() => undefined);
    if (note?.place !== placeOf(context, name)) {
      return refuseField(name, "Clear it, and type it again whole.");
    }
    fields.replace(name, note.typed);
  }
  return null;
}
