import type { PageContext } from "../routing/page.ts";
import { Icon, Mark } from "./icons.tsx";
import { type Section, sections } from "./sections.ts";

export function Navigation({ context, current }: { context: PageContext; current?: Section }) {
  const { base, workspace, caller } = context;
  const open = Object.entries(sections).filter(([, section]) => context.may(section));
  const link = (section: Section, path: string, label: string) => (
    <a href={base + path} aria-current={section === current ? "page" : undefined}>
      <Icon name={section} />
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
            {links.map(([name, { path, label }]) => link(name as Section, path, label))}
          </div>
        ))}
        <div class="foot">
          {link("account", "/account", caller.name)}
          <span>
            <a href="/glossary">Glossary</a>
            <a href="/reference">API</a>
          </span>
        </div>
      </nav>
    </header>
  );
}
