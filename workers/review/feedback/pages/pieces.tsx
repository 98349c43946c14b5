import { admins } from "../../../../core/platform/access.ts";
import { cite } from "../../../../core/platform/wording.ts";
import { quietReasons } from "../../../../core/review/feedback/feedback.ts";
import type { FeedbackView } from "../../../../core/review/feedback/view.ts";
import type { PageContext } from "../../../console/routing/page.ts";
import { usePage } from "../../../console/ui/drawing.ts";
import { Meta, Outside, Status } from "../../../console/ui/parts.tsx";
import { sentence } from "../../../console/ui/words.ts";

export function feedbackTabs({ base, may }: PageContext): [string, string][] {
  const forAdmins: [string, string][] = [
    ["Modes", `${base}/feedback/modes`],
    ["Outbox", `${base}/outbox`],
  ];
  return [
    ["To approve", `${base}/feedback`],
    ["All", `${base}/feedback/all`],
    ["Disputes", `${base}/feedback/disputes`],
    ...(may({ access: admins }) ? forAdmins : []),
  ];
}

function whyQuiet(reason: string): string {
  return (quietReasons as Record<string, string>)[reason] ?? sentence(reason);
}

/** Pieces of feedback, each with how far it got. */
export function Pieces({ of }: { of: FeedbackView[] }) {
  const { base } = usePage();
  return (
    <ul class="list ruled">
      {of.map(({ headline, practice, location, status, state, reason, url, reviewId }) => (
        <li class="lined">
          <div>
            <a
              class="title"
              href={`${base}${status === "awaiting_approval" ? "/feedback" : `/reviews/${reviewId}`}`}
            >
              {headline}
            </a>
            <Meta
              of={[
                sentence(practice),
                location && cite(location, "–"),
                reason && whyQuiet(reason),
                url && <Outside href={url}>on the forge</Outside>,
              ]}
            />
          </div>
          <Status of={state === "open" ? status : state} />
        </li>
      ))}
    </ul>
  );
}
