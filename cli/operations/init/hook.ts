import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gitLine } from "../../platform/git.ts";
import { root } from "../../platform/launch/bundle.cjs";
import { shellWords } from "../../platform/terminal.ts";
import type { Offer } from "./offer.ts";

/** An editor's git may have neither on its PATH, and an upgrade of Node may move both. */
function hookText(words: string): string {
  return `#!/bin/sh
# To commit without it: git commit --no-verify
node=${shellWords([process.execPath])}
assay=${shellWords([join(root, "cli/platform/launch/assay.cjs")])}
[ -x "$node" ] || node=node
[ -f "$assay" ] && exec "$node" "$assay" ${words}
command -v assay >/dev/null && exec assay ${words}
echo "Assay is no longer installed. Install it, or delete $0." >&2
exit 2
`;
}

export const hookOffer: Offer = {
  name: "hook",
  subject: "a pre-commit hook that reviews what is staged",
  async propose(folder) {
    const review = "review --staged --fail-on major";
    const words = `${review} --quiet`;
    const byHand = (place: string) => [`Add this line to ${place}: assay ${words}`];

    // Such a folder belongs to a hook manager, or serves other repositories too.
    const managed = await gitLine(folder, "config", "core.hooksPath").catch(() => "");
    if (managed) return { files: [], steps: () => byHand(`your pre-commit hook in ${managed}`) };

    const path = await gitLine(folder, "rev-parse", "--git-path", "hooks/pre-commit");
    const isOurs = () => readFileSync(resolve(folder, path), "utf8").includes(review);
    return {
      files: [{ path, text: hookText(words), executable: true }],
      steps: (existing) => (existing.length === 0 || isOurs() ? [] : byHand(path)),
    };
  },
};
