const { spawn } = require("node:child_process");

/**
 * Signals a child when this process ends, even by `kill -9`, which no handler sees: a shell waits
 * on a pipe that only our end closes. Windows ends a process's children by itself.
 * @param {import("node:child_process").ChildProcess} child
 * @param {"TERM" | "KILL"} signal
 */
function tether(child, signal) {
  if (process.platform === "win32" || !child.pid) return;

  const script = `trap '' INT HUP TERM; read -r _ || kill -${signal} ${child.pid}`;
  const watcher = spawn("/bin/sh", ["-c", script], { stdio: ["pipe", "ignore", "ignore"] });
  watcher.stdin.on("error", () => {});
  watcher.unref();
  child.once("exit", () => watcher.stdin.end("\n"));
}

module.exports = { tether };
