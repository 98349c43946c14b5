#!/usr/bin/env node
import module from "node:module";
import { bundledNode, runOn } from "./node.js";

const node = bundledNode();
if (node) {
  runOn(node);
} else {
  module.enableCompileCache();
  const { buildCli } = await import("./build.js");
  await import(await buildCli());
}
