import { spendSignInLink } from "../../../adapters/workspaces/sessions.ts";
import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import { digestOf, sha256 } from "../../../core/platform/digest.ts";
import {
  operatorHolder,
  passkeyAssertion,
  safeDestination,
} from "../../../core/workspaces/sessions.ts";
import { must } from "../../console/routing/fields.ts";
import { openPage } from "../../console/routing/page.ts";
import type { BrowserVisit } from "../../console/seats.ts";
import { Form } from "../../console/ui/form.tsx";
import { Input } from "../../console/ui/inputs.tsx";
import { Note, Panel } from "../../console/ui/parts.tsx";
import { callbackPath, gitHubOf, leaveForGitHub, returnFromGitHub } from "../sessions/github.ts";
import { findLink } from "../sessions/links.ts";
import { signInOptions, signInWithPasskey } from "../sessions/passkeys.ts";
import { openSession, resumeSession } from "../sessions/session.ts";

const notTheAdminToken = refuse("forbidden", "token_unknown", "That is not the admin token.");

/** A local server answers at 127.0.0.1 too, where a browser has neither its session nor passkeys. */
function ByName({ origin, path }: { origin: string; path: string }) {
  if (!origin.includes("//127.0.0.1:")) return null;
  return (
    <Note>
      Passkeys need a host name.{" "}
      <a href={origin.replace("127.0.0.1", "localhost") + path}>Continue at localhost</a>.
    </Note>
  );
}

const signInPage = openPage({
  path: "/sign-in",
  access: "public",
  async render(context) {
    const next = encodeURIComponent(safeDestination(context.query.next));
    return {
      title: "Sign in",
      lead: "The first time, open the invitation link that an admin made for you.",
      body: (
        <Panel>
          <ByName origin={context.origin} path={safeDestination(context.query.next)} />
          <Form name="passkey" passkey="options" submit="Sign in with a passkey" />
          {gitHubOf(context) && (
            <p class="row">
              <a class="button" href={`/sign-in/github?next=${next}`}>
                Sign in with GitHub
              </a>
            </p>
          )}
          <Form name="token" summary="I run this server" submit="Sign in" look="plain">
            <Input name="token" label="Admin token" type="password" required />
          </Form>
        </Panel>
      ),
    };
  },
  forms: {
    options: async (context) => Response.json(await signInOptions(context)),
    async passkey(context) {
      must(await signInWithPasskey(context, context.fields.json("passkey", passkeyAssertion)));
      return { to: safeDestination(context.query.next) };
    },
    async token(context) {
      const hash = sha256(context.fields.text("token").trim());
      if (hash !== context.env.ASSAY_ADMIN_TOKEN_HASH) must(notTheAdminToken);

      const holders = [operatorHolder(hash)];
      must(await openSession(context, { holders, signIn: "token", proof: crypto.randomUUID() }));
      return { to: safeDestination(context.query.next) };
    },
  },
});

async function joinBy(visit: BrowserVisit, linkSecret: string, secret: string) {
  const found = await findLink(visit, linkSecret);
  if (isRefusal(found)) return found;

  const { link } = found;
  const alongWith = [spendSignInLink(visit.db, link.hash)];
  const admission = { holders: [link], proof: link.hash, alongWith, secret };
  return (await openSession(visit, { ...admission, signIn: "link" })) ?? found;
}

/** Opening a link spends nothing, since mail and chat programs open links by themselves. */
const joinPage = openPage({
  path: "/join/{secret}",
  access: "public",
  async render(context) {
    const { memberName, workspace } = must(await findLink(context, context.params.secret));
    return {
      title: workspace ? `Join ${workspace.name}` : "Welcome to Assay",
      lead: `This link signs you in as ${memberName ?? "this server's operator"}. It works once.`,
      body: (
        <>
          <ByName origin={context.origin} path={context.http.req.path} />
          <Form name="join" submit="Sign in" />
        </>
      ),
    };
  },
  forms: {
    async join(context) {
      const { env, params, fields } = context;
      // Only the page that was clicked knows its form's key, so nobody else can repeat the click.
      const click = fields.optional("_key") ?? crypto.randomUUID();
      const secret = `assay_session_${digestOf([env.ASSAY_SECRET_KEY, params.secret, click]).slice(0, 48)}`;

      const joined = await joinBy(context, params.secret, secret);
      const { workspace } = must(
        isRefusal(joined) ? ((await resumeSession(context, secret)) ?? joined) : joined,
      );
      if (workspace) return { to: `/w/${workspace.slug}/account?welcome=1` };
      return { to: safeDestination(context.query.next) };
    },
  },
});

const toGitHub = openPage({
  path: "/sign-in/github",
  access: "public",
  async render(context) {
    const errand = { next: safeDestination(context.query.next), linkIn: context.query.link };
    return context.http.redirect(must(await leaveForGitHub(context, errand)), 303);
  },
});

const fromGitHub = openPage({
  path: callbackPath,
  access: "public",
  render: async (context) =>
    context.http.redirect(must(await returnFromGitHub(context, context.query)), 303),
});

export const signInPages = [signInPage, joinPage, toGitHub, fromGitHub];
