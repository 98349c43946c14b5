import { notFound } from "../../../../core/platform/api/refusal.ts";
import { must } from "../../../console/routing/fields.ts";
import { openPage } from "../../../console/routing/page.ts";
import { sharedConstat, sharedEvidence } from "../links.ts";
import { asDownload, ConstatDocument, constatTitle, Downloads } from "./document.tsx";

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
