import { decodeJwt } from "jose/jwt/decode";
import type { Found } from "./values.ts";

/** Stripe, Mapbox, PostHog, Supabase, Datadog, reCAPTCHA, Turnstile and others mark them so. */
const publicFormat =
  /^(?:pk[_.]|phc_|sb_publishable_|pub[a-f\d]{32}$|pubkey-|public[-_]|6L[\w-]{6}AAAA|0x4AAAA[\w-]{17}$|0x[a-f\d]{40}$|NRJS-|rzp_|appl_|goog_|age1|ssh-|AAAA[BC]3Nza)/i;
const publicName =
  /(?:^| )(?:public|publishable|pub|anon|site|search|verification|instrumentation|vite|react app|vue app|gatsby|maps?|firebase|write|csrf|xsrf)(?: |$)/;
const secretAnyway = /secret|password|private|admin|service role|firebase token/;
/** Settings that ship to every browser or phone. The issuer restricts their keys instead. */
const clientSettings =
  /authDomain|messagingSenderId|firebaseConfig|FirebaseOptions|maps\.googleapis\.com\/maps\/api\/js|android\.geo\.API_KEY|GMSServices|(?:PUBLIC|VITE|REACT_APP)_\w{1,40}=.?AIza/;
const searchSettings = /indexName|index_name|docsearch/i;
const sentryAddress = /^(?::\w{32})?@[\w.-]{0,60}sentry|^@[\w.:-]{1,80}\/\d{1,20}\b/;
const nearCharacters = 300;

function isAnonymous(jwt: string): boolean {
  try {
    return decodeJwt(jwt).role === "anon";
  } catch {
    return false;
  }
}

/** Whether a key is meant to be handed to everyone, so that committing it gives nothing away. */
export function isPublic(text: string, { kind, start, end, issued, name = "" }: Found): boolean {
  const value = text.slice(start, end);
  const near = text.slice(Math.max(0, start - nearCharacters), end + nearCharacters);
  const namedSo = publicName.test(name) && !secretAnyway.test(name);

  if (kind === "google_key") return namedSo || clientSettings.test(near);
  if (kind === "jwt") return isAnonymous(value);
  if (kind === "url_password")
    return sentryAddress.test(text.slice(end, end + 120)) && /^[a-f\d]{32}$/.test(value);
  if (issued || secretAnyway.test(name)) return false;
  return (
    namedSo || publicFormat.test(value) || (name.endsWith("api key") && searchSettings.test(near))
  );
}
