import type { Child } from "hono/jsx";
import { forgeServices } from "../../../adapters/forges/services/index.ts";
import type { ReviewView } from "../../../core/review/examine/views.ts";
import { type PageContext, wholeList } from "../../console/routing/page.ts";
import { Icon } from "../../console/ui/icons.tsx";
import { Panel } from "../../console/ui/parts.tsx";
import { listConnections } from "../../forges/connections/connections.ts";
import { allProjects } from "../../forges/projects/pages/list.tsx";
import { listModels } from "../../models/models.ts";
import { listPasskeys } from "../../workspaces/sessions/passkeys.ts";

const anyOf = new Intl.ListFormat("en-GB", { type: "disjunction" });

interface Step {
  done: boolean;
  title: string;
  why: Child;
  link: [label: string, path: string];
  optional?: boolean;
}

/** The way from an empty workspace to a first review of a project's work. It goes once that is done. */
export async function checklist(context: PageContext, recent: ReviewView[]) {
  const { call, base } = context;
  if (!context.may(listConnections) || recent.some(({ projectId }) => projectId)) return null;

  const one = { query: { limit: 1 } };
  const [connections, projects, models, passkeys] = await Promise.all([
    wholeList(context, listConnections),
    allProjects(context),
    call(listModels, one),
    listPasskeys(context),
  ]);
  const steps: Step[] = [
    {
      done: connections.some(
        ({ id, account, brokenAt }) =>
          !brokenAt && (account || projects.some(({ connectionId }) => connectionId === id)),
      ),
      title: "Connect a forge",
      why: (
        <>
          {anyOf.format(forgeServices.map(({ title }) => title))}. From a terminal,{" "}
          <code>assay connect URL</code> does this step and the next.
        </>
      ),
      link: ["Connect", "/connections"],
    },
    {
      done: projects.some(({ connectionId }) => connectionId),
      title: "Add a project",
      why: "One for each repository. Nothing that is already open is reviewed unless you ask.",
      link: ["Add", "/projects"],
    },
    {
      done: false,
      title: "Get a first review",
      why: "Open a pull request, or name one. Nothing is posted until an admin approves it.",
      link: ["Review", "/items"],
    },
    {
      done: models.data.length > 0,
      title: "Add a model",
      why: "Scripted practices need none. The others wait for one.",
      link: ["Add", "/models"],
      optional: true,
    },
    {
      done: passkeys.length > 0,
      title: "Add a passkey",
      why: "To sign in again without a new link.",
      link: ["Add", "/account"],
      optional: true,
    },
  ];
  const next = steps.find(({ done }) => !done);

  return (
    <Panel
      title="Get to a first review"
      aside={`${steps.filter(({ done }) => done).length} of ${steps.length} done`}
      flush
    >
      <ol class="list steps">
        {steps.map((step, index) => (
          <li>
            {step.done ? (
              <span class="rung good" role="img" aria-label="Done">
                <Icon name="yes" />
              </span>
            ) : (
              <span class="rung plain">{index + 1}</span>
            )}
            <div>
              <span class="title">
                {step.title} {step.optional && <small>optional</small>}
              </span>
              <small>{step.why}</small>
            </div>
            {!step.done && (
              <a
                class={step === next ? "button primary" : "button"}
                href={base + step.link[1]}
                aria-label={`${step.link[0]}: ${step.title}`}
              >
                {step.link[0]}
              </a>
            )}
          </li>
        ))}
      </ol>
    </Panel>
  );
}
