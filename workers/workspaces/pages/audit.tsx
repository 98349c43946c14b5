import { namesInAudit } from "../../../adapters/workspaces/audit.ts";
import { admins } from "../../../core/platform/access.ts";
import { dollars, duration, figure } from "../../../core/platform/wording.ts";
import { page, wholeList } from "../../console/routing/page.ts";
import { Meta, Panel, Time } from "../../console/ui/parts.tsx";
import { Table } from "../../console/ui/table.tsx";
import { isId, sentence } from "../../console/ui/words.ts";
import { listMembers } from "../members.ts";
import { listAuditEvents } from "../workspaces.ts";
import { settingsTabs } from "./settings.tsx";

type NameOf = (id: string) => string;

const titles: Record<string, string> = {
  "member.signed_out": "Sign-in reset",
  "witness.updated": "Judging settings updated",
  "constat_link.made": "Share link made",
  "constat_link.revoked": "Share link revoked",
};

/** Fields whose text a person wrote. Any other text is one of Assay's own values. */
const written =
  /^(name|slug|label|repository|host|model|fallback|practice|group|cron|reference)$|url|path|glob|branch|check|people/i;

function numberInWords(field: string, value: number): string {
  if (field.endsWith("Ms")) return duration(value / 1000);
  if (field.endsWith("Seconds")) return duration(value);
  return field.endsWith("Usd") ? dollars(value) : figure(value);
}

function valueInWords(field: string, value: unknown, nameOf: NameOf): string {
  if (value === null) return field.endsWith("Id") ? "" : "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return numberInWords(field, value);
  if (typeof value === "string") {
    if (isId(value)) return nameOf(value);
    if (field.endsWith("Id")) return "";
    return written.test(field) ? value : sentence(value).toLowerCase();
  }
  if (Array.isArray(value)) {
    return value.map((one) => valueInWords(field, one, nameOf)).join(", ") || "none";
  }
  const facts = factsOf({ ...(value as object) }, nameOf).join("; ");
  return facts && `(${facts})`;
}

function factsOf(data: Record<string, unknown>, nameOf: NameOf): string[] {
  return Object.entries(data).flatMap(([field, value]) => {
    const said = valueInWords(field, value, nameOf);
    return said ? `${sentence(field.replace(/(Id|Ms|Seconds|Usd)$/, ""))}: ${said}` : [];
  });
}

/** What a change was about, by name, and then what changed. */
function particulars(subject: string, data: Record<string, unknown>, nameOf: NameOf): string[] {
  const about = isId(subject) ? nameOf(subject) : subject;
  const { renamed, previousRole, ...rest } = data;
  // An entry with a role and no previous one says `renamed` whenever a name was sent along.
  const newName = renamed === true && (previousRole !== undefined || rest.role === undefined);
  if (previousRole) rest.role = `from ${previousRole} to ${rest.role}`;

  const others = Object.entries(rest).filter(([, value]) => value !== about);
  return [about, ...(newName ? ["Renamed"] : []), ...factsOf(Object.fromEntries(others), nameOf)];
}

export const auditPage = page({
  path: "/settings/audit",
  section: "settings",
  access: admins,
  async render(context) {
    const { call, query, base, db, workspace } = context;
    const [events, members] = await Promise.all([
      call(listAuditEvents, { query }),
      wholeList(context, listMembers),
    ]);
    const ids = new Set(JSON.stringify(events.data).split('"').filter(isId));
    ids.delete(workspace.id);
    const names = await namesInAudit(db, workspace.id, [...ids]);
    for (const { id, name } of [...members, workspace]) names.set(id, name);
    const nameOf = (id: string) =>
      names.get(id) ?? (id.startsWith("mem_") ? "A former member" : "");

    return {
      title: "Settings",
      tabs: settingsTabs(base),
      body: (
        <Panel flush>
          <Table
            rows={events.data}
            next={events.next}
            columns={[
              [
                "Change",
                ({ name, subject, data }) => (
                  <>
                    <span class="title">{titles[name] ?? sentence(name)}</span>
                    <Meta of={particulars(subject, data, nameOf)} />
                  </>
                ),
              ],
              ["By", ({ actor }) => nameOf(actor.id) || sentence(actor.kind)],
              ["When", ({ createdAt }) => <Time at={createdAt} />],
            ]}
          />
        </Panel>
      ),
    };
  },
});
