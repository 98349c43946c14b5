import { admins } from "../../../../core/platform/access.ts";
import type { PageContext, Submission } from "../../../console/routing/page.ts";
import { Action } from "../../../console/ui/form.tsx";
import { Hash, Note, Panel, Time } from "../../../console/ui/parts.tsx";
import { getRepositoryPractices, putRepositoryPractices } from "../following.ts";

export const followForm = {
  access: admins,
  async submit({ call, id, fields }: PageContext & Submission) {
    const body = { follow: fields.flag("follow") };
    await call(putRepositoryPractices, { params: { project: id }, body });
    return { notice: body.follow ? "The default branch was read." : "It is no longer followed." };
  },
};

export async function followingPanel({ call, may }: PageContext, project: string) {
  const { follow, commit, readAt, fault, files } = await call(getRepositoryPractices, {
    params: { project },
  });
  const actions = may(putRepositoryPractices) && (
    <>
      <Action
        name="follow"
        id={project}
        label={follow ? "Read now" : "Follow"}
        values={{ follow: "" }}
      />
      {follow && <Action name="follow" id={project} label="Stop following" />}
    </>
  );
  return (
    <Panel title="Practices in the repository" aside={actions}>
      <p>
        <code>.assay/practices/</code> on the default branch is{" "}
        {follow ? "followed" : "not followed"}. Where it is, whoever can merge can change this
        project's practices.
      </p>
      {commit && (
        <p class="muted">
          Last read <Time at={readAt} />, at <Hash of={commit} />.
        </p>
      )}
      {fault && <Note tone="bad">It could not be read. {fault}</Note>}
      {files.map(
        (file) =>
          file.fault && (
            <Note tone="bad">
              <code>{file.path}</code>: {file.fault}
            </Note>
          ),
      )}
    </Panel>
  );
}
