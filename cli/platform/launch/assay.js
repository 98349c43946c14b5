#!/usr/bin/env node
import module from "node:module";
import { bundledNode, runOn } from "./node.js";

const parentCheckMs = 200;

// npm passes a signal only to the shell that runs its script, and that shell ends without passing it on.
if (process.env.npm_package_name === "assay") {
  const parent = process.ppid;
  const watching = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watching);
    process.kill(process.pid, "SIGTERM");
  }, parentCheckMs).unref();
}

const node = bundledNode();
if (node) {
  runOn(node);
} else {
  module.enableCompileCache();
  const { buildCli } = await import("./build.js");
  await import(await buildCli());
}
