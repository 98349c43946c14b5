import { admins, authors } from "../../../../core/platform/access.ts";
import type { DisputeView } from "../../../../core/review/feedback/view.ts";
import { page, wholeList } from "../../../console/routing/page.ts";
import { usePage } from "../../../console/ui/drawing.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Input } from "../../../console/ui/inputs.tsx";
import { Markdown } from "../../../console/ui/markdown.tsx";
import {
  Badge,
  Empty,
  Fold,
  Meta,
  Note,
  Outside,
  Panel,
  Split,
  Term,
  Time,
} from "../../../console/ui/parts.tsx";
import { Pager } from "../../../console/ui/table.tsx";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { slugOf } from "../../../workspaces/pages/names.tsx";
import { InProject, PracticeLink } from "../../examine/pages/observations.tsx";
import {
  createException,
  listDisputes,
  listExceptions,
  removeException,
  ruleOnDispute,
} from "../disputes.ts";
import { feedbackTabs } from "./pieces.tsx";

function Standing({ of: { ruling, exceptionId } }: { of: DisputeView }) {
  if (exceptionId) return <Badge tone="good">Standing exception</Badge>;
  if (ruling === null) return <Badge tone="warn">Not decided</Badge>;
  return ruling === "upheld" ? <Badge tone="good">Upheld</Badge> : <Badge>Rejected</Badge>;
}

function Dispute({ of }: { of: DisputeView }) {
  const { id, itemId, projectId, practice, path, reason, login, createdAt, note, ruling } = of;
  const { base, may } = usePage();
  return (
    <li class="stack tight">
      <div class="lined">
        <div>
          <InProject value={projectId}>
            <PracticeLink of={practice} />
          </InProject>
          <Meta
            of={[
              path,
              <a href={`${base}/items/${itemId}`}>the work</a>,
              note.url && <Outside href={note.url}>on the forge</Outside>,
            ]}
          />
        </div>
        <Standing of={of} />
      </div>
      <Fold summary="The note" open={ruling === null}>
        <Markdown text={note.fullText} />
      </Fold>
      <Note>
        <Meta of={[`Disputed by ${login}`, <Time at={createdAt} />]} />
        <p class="written">{reason}</p>
      </Note>
      {may(ruleOnDispute) && !of.exceptionId && (
        <>
          <div class="row">
            {ruling !== "upheld" && (
              <Action name="uphold" id={id} label="Uphold: the note is wrong" />
            )}
            {ruling !== "rejected" && (
              <Action name="reject" id={id} label="Reject: the note stands" />
            )}
          </div>
          <Form
            name="except"
            id={id}
            summary="Uphold it for all later work"
            submit="Make exception"
            look="plain"
          >
            <Input
              name="paths"
              label="Also keep this practice quiet on"
              hint="A glob. Empty is this problem alone."
            />
          </Form>
        </>
      )}
    </li>
  );
}

export const disputesPage = page({
  path: "/feedback/disputes",
  section: "feedback",
  access: authors,
  async render(context) {
    const { call, query } = context;
    const [disputes, exceptions, projects] = await Promise.all([
      call(listDisputes, { query }),
      wholeList(context, listExceptions),
      allProjects(context),
    ]);
    const admin = context.may(createException);

    const side = (
      <Panel title="Standing exceptions" flush>
        {exceptions.length === 0 && (
          <p class="padded muted">
            None. One keeps a problem quiet in all later work of a project.
          </p>
        )}
        <ul class="list">
          {exceptions.map(({ id, practice, projectId, paths, reason }) => (
            <li class="lined">
              <div>
                <InProject value={projectId}>
                  <PracticeLink of={practice} />
                </InProject>
                <Meta of={[slugOf(projects, projectId), paths, reason]} />
              </div>
              {admin && <Action name="end" id={id} label="End" />}
            </li>
          ))}
        </ul>
      </Panel>
    );

    return {
      title: "Feedback",
      tabs: feedbackTabs(context),
      body: (
        <Split side={side}>
          <Panel flush>
            {disputes.data.length === 0 && (
              <Empty title="Nothing is disputed">
                To <Term of="dispute" /> a note, reply to it with <code>/assay wrong REASON</code>.
              </Empty>
            )}
            <ul class="list">
              {disputes.data.map((dispute) => (
                <Dispute of={dispute} />
              ))}
            </ul>
            <Pager next={disputes.next} />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    uphold: {
      access: admins,
      async submit({ call, id }) {
        await call(ruleOnDispute, { params: { id }, body: { ruling: "upheld" } });
        return {
          notice: "Upheld. The note is withdrawn, and no longer counts against its author.",
        };
      },
    },
    reject: {
      access: admins,
      async submit({ call, id }) {
        await call(ruleOnDispute, { params: { id }, body: { ruling: "rejected" } });
        return { notice: "Rejected. The note stands, and says so." };
      },
    },
    except: {
      access: admins,
      async submit({ call, id, fields }) {
        await call(createException, { params: { id }, body: { paths: fields.optional("paths") } });
        return { notice: "It is a standing exception." };
      },
    },
    end: {
      access: admins,
      async submit({ call, id }) {
        await call(removeException, { params: { id } });
        return { notice: "The exception has ended." };
      },
    },
  },
});
