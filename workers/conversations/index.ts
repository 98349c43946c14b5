import type { Subject } from "../api/operation.ts";
import { createConversation, listConversations, removeConversation } from "./conversations.ts";
import { streamTurn } from "./stream.ts";
import { askQuestion, getTurn, listTurns, resumeTurn, stopTurn } from "./turns.ts";

export const conversationsSubject: Subject = {
  title: "Conversations",
  operations: [
    createConversation,
    listConversations,
    removeConversation,
    askQuestion,
    listTurns,
    getTurn,
    streamTurn,
    stopTurn,
    resumeTurn,
  ],
};
