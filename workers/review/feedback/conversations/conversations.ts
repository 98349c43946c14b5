import * as z from "zod";
import { deleteOwned, findOwned } from "../../../../adapters/platform/database.ts";
import { newId } from "../../../../adapters/platform/ids.ts";
import { itemObject } from "../../../../adapters/platform/objects.ts";
import { pageOfConversations } from "../../../../adapters/review/feedback/conversations.ts";
import {
  type ConversationRow,
  conversations,
} from "../../../../adapters/review/feedback/tables.ts";
import { authors } from "../../../../core/platform/access.ts";
import { notFound, type Refusal } from "../../../../core/platform/api/refusal.ts";
import {
  displayName,
  mapPage,
  pageOf,
  pageQuery,
  viewerOf,
} from "../../../../core/platform/api/shapes.ts";
import { itemIdOf } from "../../../../core/platform/item.ts";
import { mask } from "../../../../core/platform/masking/masking.ts";
import {
  conversationAddress,
  conversationView,
} from "../../../../core/review/feedback/conversation.ts";
import { operation, type Scope } from "../../../platform/operation.ts";

const viewConversation = viewerOf(conversationView);

/** Someone else's conversation reads as one that does not exist, to an admin as well. */
export async function reachConversation(
  { db, workspace, caller }: Scope,
  id: string,
): Promise<ConversationRow | Refusal> {
  const conversation = await findOwned(db, conversations, workspace.id, id);
  return conversation?.memberId === caller.id ? conversation : notFound("conversation", id);
}

export const createConversation = operation({
  name: "createConversation",
  method: "POST",
  path: "/conversations",
  summary: "Start a private conversation about your feedback",
  access: authors,
  body: z.strictObject({ title: displayName.overwrite(mask).default("Conversation") }),
  reply: conversationView,
  status: 201,
  run({ db, workspace, caller, body, now, commit }) {
    const owner = { workspaceId: workspace.id, memberId: caller.id };
    const row = { ...owner, id: newId("cnv"), title: body.title, createdAt: now };
    return commit([db.insert(conversations).values(row)], viewConversation(row));
  },
});

export const listConversations = operation({
  name: "listConversations",
  method: "GET",
  path: "/conversations",
  summary: "List your own conversations",
  access: authors,
  query: pageQuery,
  reply: pageOf(conversationView),
  async run({ db, caller, query }) {
    return mapPage(await pageOfConversations(db, caller.id, query), viewConversation);
  },
});

export const removeConversation = operation({
  name: "removeConversation",
  method: "DELETE",
  path: "/conversations/{id}",
  summary: "Remove one of your conversations, with all that was said",
  access: authors,
  reply: z.null(),
  reach: (context) => reachConversation(context, context.params.id),
  async run({ env, db, workspace, commit }, conversation) {
    const address = conversationAddress(workspace.id, conversation.id);
    await itemObject(env, itemIdOf(address)).erase(address);
    return commit([deleteOwned(db, conversations, workspace.id, conversation.id)], null);
  },
});
