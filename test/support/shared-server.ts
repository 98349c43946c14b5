import { startServer } from "./runtime.ts";

/** One real server for a whole suite. Tests stay apart by working in workspaces of their own. */
export default async function setup(project) {
  const { url, adminToken, stop } = await startServer();
  project.provide("server", { url, adminToken });
  return stop;
}
