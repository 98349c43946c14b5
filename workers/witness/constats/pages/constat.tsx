import { authors, everyMember } from "../../../../core/platform/access.ts";
import { notFound } from "../../../../core/platform/api/refusal.ts";
import { daySeconds } from "../../../../core/platform/time.ts";
import { must, orNull } from "../../../console/routing/fields.ts";
import { openPage, type PageContext, page, wholeList } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Input } from "../../../console/ui/inputs.tsx";
import { Copyable, Meta, Panel, Split, Time } from "../../../console/ui/parts.tsx";
import { reachRequirement } from "../../../ledger/reach.ts";
import { newestRelease, ReleasePanel, releaseForms } from "../../release-panel.tsx";
import { listReleases } from "../../releases.ts";
import { getConstat, getConstatReading, listKeys } from "../constats.ts";
import {
  createConstatLink,
  listConstatLinks,
  revokeConstatLink,
  sharedConstat,
  sharedEvidence,
} from "../links.ts";
import { asDownload, ConstatDocument, constatTitle, Downloads } from "./document.tsx";

async function releasePanel(context: PageContext<"{project}/{number}">) {
  const { data } = await context.call(listReleases, { query: { constat: context.params.number } });
  const [release] = data;
  if (!release) return null;

  const [{ row }, newest] = await Promise.all([
    reachRequirement(context, release.requirementId).then(must),
    newestRelease(context, context.params.project, release.requirementId),
  ]);
  return (
    <ReleasePanel of={release} current={row.state === "verified" && newest?.id === release.id} />
  );
}

async function forMembers(context: PageContext<"{project}/{number}">) {
  const [links, release] = await Promise.all([
    wholeList(context, listConstatLinks),
    releasePanel(context),
  ]);
  const open = links.filter(
    ({ revokedAt, expiresAt }) =>
      !revokedAt && !(expiresAt && Date.parse(expiresAt) <= context.now),
  );
  return (
    <div class="stack unprinted">
      <Panel title="Share">
        <small>
          A link shows this constat and its evidence to whoever holds it, with no account.
        </small>
        {open.map(({ id, label, createdAt, expiresAt }) => (
          <div class="lined">
            <div>
              <span class="title">{label ?? "No label"}</span>
              <Meta
                of={[
                  ["made ", <Time at={createdAt} />],
                  expiresAt && ["ends ", <Time at={expiresAt} />],
                ]}
              />
            </div>
            <Action name="revoke" id={id} label="Revoke" />
          </div>
        ))}
        <Form name="share" submit="Make a link" look="plain">
          <Input name="label" label="Label" hint="Who it is for. Only members see this." />
          <Input
            name="expiresInSeconds"
            label="Days that it lasts"
            type="number"
            placeholder="Until it is revoked"
          />
        </Form>
      </Panel>
      {release}
    </div>
  );
}

export const constatPage = page({
  path: "/projects/{project}/constats/{number}",
  section: "constats",
  access: everyMember,
  async render(context) {
    const { call, base, params } = context;
    const [reading, side] = await Promise.all([
      call(getConstatReading),
      context.may(createConstatLink) && orNull(forMembers(context)),
    ]);
    const at = `${base}/projects/${params.project}/constats/${reading.number}`;
    const document = (
      <ConstatDocument of={reading} at={at} contentOf={(digest) => `${base}/evidence/${digest}`} />
    );
    return {
      title: constatTitle(reading),
      crumbs: [["Sealed work", `${base}/constats?project=${params.project}`]],
      actions: <Downloads at={at} />,
      body: side ? <Split side={side}>{document}</Split> : document,
    };
  },
  forms: {
    share: {
      access: authors,
      async submit({ call, fields }) {
        const body = {
          label: fields.optional("label"),
          expiresInSeconds: fields.number("expiresInSeconds", daySeconds),
        };
        const { url } = await call(createConstatLink, { body });
        return {
          reveal: [<p>Copy the link now. It is not shown again.</p>, <Copyable text={url} />],
        };
      },
    },
    revoke: {
      access: authors,
      async submit({ call, id }) {
        await call(revokeConstatLink, { params: { link: id } });
        return { notice: "The link no longer works." };
      },
    },
    ...releaseForms,
  },
});

export const constatFile = page({
  path: "/projects/{project}/constats/{number}/{file}",
  section: "constats",
  access: everyMember,
  async render({ call, params: { file } }) {
    const [constat, keys] = await Promise.all([call(getConstat), call(listKeys)]);
    if (file === "constat.json") return asDownload(file, constat);
    return asDownload(file, must(file === "keys.json" ? keys : notFound("file", file)));
  },
});

export const sharedPage = openPage({
  path: "/shared/{secret}",
  access: "public",
  async render(context) {
    const { reading, workspaceName } = must(await sharedConstat(context, context.params.secret));
    const at = `/shared/${context.params.secret}`;
    return {
      title: constatTitle(reading),
      wide: true,
      lead: `The signed record of one acceptance, shared by ${workspaceName}.`,
      actions: <Downloads at={at} />,
      body: (
        <ConstatDocument of={reading} at={at} contentOf={(digest) => `${at}/evidence/${digest}`} />
      ),
    };
  },
});

export const sharedFile = openPage({
  path: "/shared/{secret}/{file}",
  access: "public",
  async render(context) {
    const { secret, file } = context.params;
    const { constat, keys } = must(await sharedConstat(context, secret));
    if (file === "constat.json") return asDownload(file, constat);
    return asDownload(file, must(file === "keys.json" ? keys : notFound("file", file)));
  },
});

export const sharedEvidenceFile = openPage({
  path: "/shared/{secret}/evidence/{digest}",
  access: "public",
  render: async (context) =>
    must(await sharedEvidence(context, context.params.secret, context.params.digest)),
});
