import * as z from "zod";
import { itemObject } from "../../adapters/platform/objects.ts";
import { isRefusal, refuse } from "../../core/api/refusal.ts";
import { itemIdOf } from "../../core/items/item.ts";
import { wakeAddress } from "../../core/runners/wake.ts";
import { authors } from "../../core/workspaces/access.ts";
import { operation } from "../api/operation.ts";
import { reachProject } from "../api/reach.ts";

export const listenForWork = operation({
  name: "listenForWork",
  method: "GET",
  path: "/projects/{project}/wake",
  summary: "Open a WebSocket that says `wake` whenever a claim may succeed",
  access: [...authors, "runner"],
  reply: z.any(),
  download: "text/plain",
  async run(context) {
    const { env, workspace, request } = context;
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;
    if (request?.headers.get("upgrade")?.toLowerCase() !== "websocket") {
      return refuse("invalid", "websocket_required", "Open this route as a WebSocket.");
    }
    const address = wakeAddress({ workspaceId: workspace.id, projectId: project.id });
    return itemObject(env, itemIdOf(address)).fetch(request);
  },
});
