import { convertV4MiniflareOptions, Miniflare, type Request, Response } from "miniflare";
import type { Disk } from "../../../core/platform/storage-fault.ts";
import { bundleWorker, workerOptions } from "./bundle.ts";
import { migrate, migratorOptions } from "./migrate.ts";

interface RuntimeOptions {
  /** The deployment's secrets and variables. */
  variables: Record<string, string>;
  /** Where D1, R2 and the objects are kept. Without it they last as long as the runtime. */
  dataFolder?: string;
  /** The disk under that folder, which the worker cannot see for itself. */
  readDisk?(): Disk;
  host?: string;
  port?: number;
  /** The worker's entry, from the root of the source. */
  entry?: string;
  /** Opens the debugger on a free loopback port, to profile the worker. */
  inspect?: boolean;
  /** Answers every request that the worker sends out, in place of the network. */
  outbound?(request: Request): Promise<Response>;
  onLog?(line: string): void;
}

export interface Runtime {
  url: string;
  miniflare: Miniflare;
  /** Runs the cron handler once. No route does, so only the process that owns the state can. */
  sweep(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the real worker in workerd, with its migrations applied. */
export async function startRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { variables, dataFolder, host = "127.0.0.1", port = 0, entry, onLog, readDisk } = options;
  const [bindings, bundle] = await Promise.all([workerOptions(), bundleWorker(entry)]);

  const worker = {
    ...bindings,
    ...bundle,
    name: "assay",
    bindings: variables,
    ...(readDisk && { serviceBindings: { LOCAL_DISK: () => Response.json(readDisk()) } }),
    ...(options.outbound && { outboundService: options.outbound }),
    // The worker's own socket: faster than miniflare's front door, and without its dev routes.
    unsafeDirectSockets: [{ host, port }],
  };
  const migrator = migratorOptions(bindings) as typeof worker;
  const running = (...workers: (typeof worker)[]) =>
    convertV4MiniflareOptions({
      workers,
      cf: false,
      host: "127.0.0.1",
      port: 0,
      ...(options.inspect && { inspectorPort: 0 }),
      ...(dataFolder && { resourcePersistencePath: dataFolder }),
      handleStructuredLogs: ({ message }: { message: string }) => onLog?.(message),
    });
  // Kept state may hold alarms that are due, which must not ring until its tables are migrated.
  const miniflare = new Miniflare(dataFolder ? running(migrator) : running(worker, migrator));

  try {
    await migrate(miniflare);
    if (dataFolder) await miniflare.setOptions(running(worker));
    return {
      url: (await miniflare.unsafeGetDirectURL()).origin,
      miniflare,
      async sweep() {
        await (await miniflare.getWorker()).scheduled({ cron: "* * * * *" });
      },
      stop: () => miniflare.dispose(),
    };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}
