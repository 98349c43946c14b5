#!/usr/bin/env node
// What runs before every verb is CommonJS, because Node's loader of ES modules is slow to start.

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

// Every verb needs a current Node: the libraries that read arguments and find secrets do.
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  require("./node.cjs").runOnBundledNode();
} else {
  start().catch((error) => {
    console.error(`assay: it could not start. ${error.message}`);
    process.exitCode = 2;
  });
}

async function start() {
  const { freshBundle, runBundle } = require("./bundle.cjs");
  runBundle(freshBundle() ?? (await (await import("./build.js")).buildCli()));
}
