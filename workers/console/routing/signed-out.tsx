import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import { Hidden } from "../ui/form.tsx";
import { type Fields, readFields } from "./fields.ts";
import type { OpenContext } from "./page.ts";
import { respond, respondRefused } from "./respond.tsx";

const signedOut = refuse(
  "unauthenticated",
  "signed_out",
  "You are no longer signed in to this workspace. Sign in from another tab, then send this again.",
);

function SendAgain({ fields }: { fields: Fields }) {
  // No page holds a typed key, and a form that was sent without it would mean something else.
  if (fields.all("_secret").some((name) => fields.optional(name))) {
    return <p>The form held a key, which is not kept. Fill it in again once you have signed in.</p>;
  }
  return (
    <form method="post">
      {fields.entries().map(([name, value]) => (
        <Hidden values={{ [name]: value }} />
      ))}
      <button type="submit">Send it again</button>
    </form>
  );
}

/** Holds a form that was sent after its session ended, since going to sign in would lose it. */
export async function respondSignedOut(context: OpenContext, signIn: string): Promise<Response> {
  const fields = await readFields(context.http.req.raw);
  if (isRefusal(fields)) return respondRefused(fields, { context });

  const body = (
    <div id="signed-out" class="stack tight">
      <p>
        <a class="button primary" href={signIn} target="_blank" rel="noopener">
          Sign in, in a new tab
        </a>
      </p>
      <SendAgain fields={fields} />
    </div>
  );
  const failure = { form: "", id: "", fields, refusal: signedOut, drawn: new Map() };
  return respond({ title: "Sign in to go on", body }, { context, failure }, signedOut);
}
