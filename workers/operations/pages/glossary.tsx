import { glossaryTopics } from "../../../core/platform/glossary.ts";
import { openPage } from "../../console/routing/page.ts";
import { Panel } from "../../console/ui/parts.tsx";
import { sentence } from "../../console/ui/words.ts";

export const glossaryPage = openPage({
  path: "/glossary",
  access: "public",
  render: async () => ({
    title: "Glossary",
    lead: "Each word has one meaning here. Go back to return to where you were.",
    wide: true,
    body: Object.entries(glossaryTopics).map(([topic, terms]) => (
      <Panel title={topic} flush>
        <dl class="definitions">
          {Object.entries(terms).map(([term, meaning]) => (
            <div id={term.replaceAll(" ", "-")} class="entry">
              <dt>{sentence(term)}</dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </Panel>
    )),
  }),
});
