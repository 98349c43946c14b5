import type { Child } from "hono/jsx";
import { assetUrl } from "../assets.ts";
import type { PageContext, View } from "../routing/page.ts";
import { type Failure, useDrawing } from "./drawing.ts";
import { Icon, Mark, Strokes } from "./icons.tsx";
import { Copyable } from "./parts.tsx";
import { problemsOf, wasOvertaken } from "./problems.ts";

function Navigation({ context, current }: { context: PageContext; current?: string }) {
  const { base, workspace, caller } = context;
  const open = Object.entries(context.site.sections).filter(([, section]) => context.may(section));
  const link = (section: string, path: string, label: string, icon: Child) => (
    <a href={base + path} aria-current={section === current ? "page" : undefined}>
      {icon}
      <span class="clip">{label}</span>
    </a>
  );

  return (
    <header class="side">
      <a class="brand" href="/workspaces" title="Switch workspace">
        <Mark />
        <span class="clip">{workspace.name}</span>
      </a>
      <button type="button" class="menu" popovertarget="sections">
        <Icon name="menu" /> Menu
      </button>
      <nav id="sections" popover="auto" aria-label="Sections">
        {[...Map.groupBy(open, ([, { group }]) => group)].map(([group, links]) => (
          <div>
            {group && open.length > 1 && <p>{group}</p>}
            {links.map(([name, { path, label, icon }]) =>
              link(name, path, label, <Strokes path={icon} />),
            )}
          </div>
        ))}
        <div class="foot">
          {link("account", "/account", caller.name, <Icon name="account" />)}
          <span>
            <a href="/glossary">Glossary</a>
            <a href="/reference">API</a>
          </span>
        </div>
      </nav>
    </header>
  );
}

function Tabs({ tabs }: { tabs: [string, string][] }) {
  const { path } = useDrawing().context.http.req;
  return (
    <nav class="tabs" aria-label="Pages in this section">
      {tabs.map(([label, href]) => (
        <a href={href} aria-current={href === path ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

function Heading({ view: { title, lead, crumbs, actions, tabs } }: { view: View }) {
  return (
    <div class="heading">
      {crumbs && (
        <nav class="crumbs" aria-label="The way back">
          {crumbs.map(([label, href]) => (
            <a href={href}>{label}</a>
          ))}
        </nav>
      )}
      <div class="spread">
        <div>
          <h1>{title}</h1>
          {lead && <div class="lead">{lead}</div>}
        </div>
        {actions && <div class="row actions">{actions}</div>}
      </div>
      {tabs && tabs.length > 1 && <Tabs tabs={tabs} />}
    </div>
  );
}

function Refused({ failure }: { failure: Failure }) {
  const { fields, drawn } = failure;
  const orphaned = fields
    .all("_worded")
    .filter((name) => !drawn.has(name) && fields.optional(name));
  return (
    <>
      <p id="refusal" class="note bad" role="alert">
        {problemsOf(failure).map(({ name, text }) => (
          <span>
            {name && [drawn.get(name)?.label, ": "]}
            {text}{" "}
          </span>
        ))}
        {wasOvertaken(failure) &&
          "Your words are kept below, with what is saved now beside them. Save again to replace it."}
      </p>
      {orphaned.length > 0 && (
        <div class="stack tight">
          <p>Nothing was recorded. These are the words that you typed:</p>
          {orphaned.map((name) => (
            <Copyable text={fields.text(name)} />
          ))}
        </div>
      )}
    </>
  );
}

function Messages() {
  const { notice, failure, reveal } = useDrawing();
  return (
    <>
      {failure && <Refused failure={failure} />}
      {notice && (
        <p class="note good" role="status">
          {notice}
        </p>
      )}
      {reveal && <div class="note stack tight reveal">{reveal}</div>}
    </>
  );
}

export function Layout({ view }: { view: View }) {
  const { context, section } = useDrawing();
  const inside = "workspace" in context;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${view.title} · Assay`}</title>
        <link rel="icon" href={assetUrl("icon.svg")} />
        <link rel="stylesheet" href={assetUrl("console.css")} />
        <script type="module" src={assetUrl("console.js")} />
      </head>
      <body class={inside ? "inside" : view.wide ? "open" : "open small"} data-section={section}>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        {inside ? (
          <Navigation context={context} current={section} />
        ) : (
          <header>
            <a class="brand" href="/">
              <Mark /> Assay
            </a>
          </header>
        )}
        <main id="main" class="stack">
          <Messages />
          <div id="view" class="stack">
            <Heading view={view} />
            {view.body}
          </div>
        </main>
      </body>
    </html>
  );
}
