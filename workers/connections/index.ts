import type { Subject } from "../api/operation.ts";
import { linkForgeAccount, listForgeAccounts, unlinkForgeAccount } from "./accounts.ts";
import {
  createConnection,
  getConnection,
  listConnections,
  removeConnection,
  updateConnection,
} from "./connections.ts";

export const connectionsSubject: Subject = {
  title: "Connections",
  operations: [
    createConnection,
    listConnections,
    getConnection,
    updateConnection,
    removeConnection,
    linkForgeAccount,
    listForgeAccounts,
    unlinkForgeAccount,
  ],
};
