// Until version 27, Jest runs tests with a Jasmine of its own, which this starts again for each job.
import { lineIn, type Named, namer, type Recorder } from "./recorder.ts";

/** A test, or a block of them. */
interface Spec {
  description: string;
  children?: Spec[];
  disabled?: boolean;
  initError?: Error;
  result: { status?: string; failedExpectations?: { error?: unknown; message: string }[] };
  execute(done: () => void, enabled: boolean): void;
}

interface Jasmine {
  topSuite(): Spec;
  execute(): Promise<unknown>;
}

function errorOf({ result }: Spec): unknown {
  const [failure] = result.failedExpectations ?? [];
  return failure && (failure.error || failure.message);
}

function watch(spec: Spec, named: Named, recorder: Recorder): void {
  const execute = spec.execute.bind(spec);
  spec.execute = (done, enabled) => {
    if (recorder.settled || !recorder.wants(named)) return done();

    recorder.start(named);
    execute(() => {
      const { status } = spec.result;
      const ran = status === "passed" || status === "failed";
      recorder.finish(named, ran ? status : "skipped", errorOf(spec));
      done();
    }, enabled);
  };
}

/** Call it before Jest's framework, which makes the Jasmine and then loads the file. */
export function followJasmine(
  scope: object,
  file: { path: string; name: string; project: number },
  recorder: Recorder,
  jobs: { onTesting(): void; runsAgain(): Promise<boolean> },
): void {
  const name = namer(file.project);
  /** Each test and block, with the tests that it stands for. */
  const specs = new Map<Spec, { tests: Named[]; disabled?: boolean }>();

  function collect(spec: Spec, titles: string[]): Named[] {
    const tests = spec.children?.flatMap((child) =>
      collect(child, [...titles, child.description]),
    ) ?? [name(file.name, titles, lineIn(spec.initError, file.path))];
    if (!spec.children && tests[0]) watch(spec, tests[0], recorder);
    specs.set(spec, { tests, disabled: spec.disabled });
    return tests;
  }

  function follow(jasmine: Jasmine): void {
    const execute = jasmine.execute.bind(jasmine);
    jasmine.execute = async () => {
      collect(jasmine.topSuite(), []);
      recorder.loaded();
      do {
        for (const [spec, { tests, disabled }] of specs) {
          spec.result.failedExpectations = [];
          if (!spec.children) spec.disabled = disabled || !tests.some((one) => recorder.wants(one));
        }
        jobs.onTesting();
        await execute();
        for (const [spec, { tests }] of specs)
          if (spec.children && errorOf(spec)) recorder.blame(tests, errorOf(spec));
      } while (await jobs.runsAgain());
    };
  }

  Object.defineProperty(scope, "jasmine", {
    configurable: true,
    set(value: { getEnv(): Jasmine }) {
      Object.defineProperty(scope, "jasmine", { value, configurable: true, writable: true });
      follow(value.getEnv());
    },
  });
}
