import type { Subject } from "../api/operation.ts";
import { linkForgeAccount, listForgeAccounts, unlinkForgeAccount } from "./accounts.ts";
import { beginGithubApp, finishGithubApp } from "./apps.ts";
import {
  createConnection,
  getConnection,
  listConnections,
  removeConnection,
  updateConnection,
} from "./connections.ts";
import { findRepositories } from "./repositories.ts";

export const connectionsSubject: Subject = {
  title: "Connections",
  operations: [
    createConnection,
    listConnections,
    getConnection,
    updateConnection,
    removeConnection,
    beginGithubApp,
    finishGithubApp,
    findRepositories,
    linkForgeAccount,
    listForgeAccounts,
    unlinkForgeAccount,
  ],
};
