import { once } from "node:events";

/** The worker's debugger, for a server started with `inspect`. */
export async function openInspector({ miniflare }) {
  const { host } = await miniflare.getInspectorURL();
  const targets = await (await fetch(`http://${host}/json`)).json();
  const socket = new WebSocket(targets.find(({ id }) => id.endsWith("assay")).webSocketDebuggerUrl);
  await once(socket, "open");

  const waiting = new Map();
  socket.addEventListener("message", ({ data }) => {
    const { id, result } = JSON.parse(data);
    waiting.get(id)?.(result);
  });
  const send = (method, params) =>
    new Promise((resolve) => {
      waiting.set(waiting.size + 1, resolve);
      socket.send(JSON.stringify({ id: waiting.size, method, params }));
    });

  return {
    send,
    /** The heap and its buffers, garbage included. */
    async usedBytes() {
      const { usedSize, backingStorageSize = 0 } = await send("Runtime.getHeapUsage");
      return usedSize + backingStorageSize;
    },
    close: () => socket.close(),
  };
}
