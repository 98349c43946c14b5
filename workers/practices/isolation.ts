import * as z from "zod";
import { runScript } from "../../adapters/scripts/run.ts";
import { isolationProbes } from "../../core/scripts/probes.ts";
import { admins } from "../../core/workspaces/access.ts";
import { operation } from "../api/operation.ts";

const probeView = z.object({ name: z.string(), held: z.boolean(), seen: z.string() });

export const proveScriptIsolation = operation({
  name: "proveScriptIsolation",
  method: "POST",
  path: "/script-isolation",
  summary: "Run scripts that test their confinement, and report what each one found",
  access: admins,
  reply: z.object({ isolated: z.boolean(), probes: z.array(probeView) }),
  async run() {
    const probes: z.infer<typeof probeView>[] = [];
    for (const { name, source, holdsIf } of isolationProbes) {
      const ran = await runScript({ source }, { record: null, sources: {}, checkout: null });
      const seen = "failed" in ran ? ran.failed : "candidate" in ran ? ran.candidate.summary : "";
      probes.push({ name, held: holdsIf.test(seen), seen });
    }
    return { isolated: probes.every(({ held }) => held), probes };
  },
});
