import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gitLine } from "../../platform/git.ts";
import { root } from "../../platform/launch/bundle.cjs";
import { shellWords } from "../../platform/terminal.ts";
import type { Offer } from "./offer.ts";

export const hookOffer: Offer = {
  name: "hook",
  subject: "a pre-commit hook that reviews what is staged",
  async propose(folder) {
    const review = "review --staged --fail-on major";
    const byHand = (place: string) => [`Add this line to ${place}: assay ${review}`];

    // Such a folder belongs to a hook manager, or serves other repositories too.
    const managed = await gitLine(folder, "config", "core.hooksPath").catch(() => "");
    if (managed) return { files: [], steps: () => byHand(`your pre-commit hook in ${managed}`) };

    // An editor's git may have neither on its PATH.
    const assay = shellWords([process.execPath, join(root, "cli/platform/launch/assay.cjs")]);
    const path = await gitLine(folder, "rev-parse", "--git-path", "hooks/pre-commit");
    const text = `#!/bin/sh\n# To commit without it: git commit --no-verify\nexec ${assay} ${review}\n`;
    const isOurs = () => readFileSync(resolve(folder, path), "utf8").includes(review);
    return {
      files: [{ path, text, executable: true }],
      steps: (existing) => (existing.length === 0 || isOurs() ? [] : byHand(path)),
    };
  },
};
