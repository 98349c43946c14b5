import { admins } from "../../../core/platform/access.ts";
import { figure } from "../../../core/platform/wording.ts";
import { page } from "../../console/routing/page.ts";
import { LimitAgainstLoad } from "../../console/ui/charts.tsx";
import { Form } from "../../console/ui/form.tsx";
import { Input } from "../../console/ui/inputs.tsx";
import { Empty, Live, Meta, Note, Panel, Stats, Term, Time } from "../../console/ui/parts.tsx";
import { count, exactTime, sentence } from "../../console/ui/words.ts";
import { listPools, type PoolView, updatePool } from "../pools.ts";
import { modelTabs } from "./models.tsx";

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function Pool({ of: pool }: { of: PoolView }) {
  const { history, waiting, stops, cooldownUntil } = pool;
  const [first, last] = [history[0], history.at(-1)];
  const served = count(sum(history.map((point) => point.served)), "call");
  const refused = figure(sum(history.map((point) => point.refused)));
  const bands = Object.entries(waiting).map(([band, calls]) => calls > 0 && `${calls} ${band}`);
  const limits = Object.entries(pool.limits).map(([model, limit]) => `${model} ${limit}`);

  return (
    <Panel title={pool.models.join(", ")} aside={`${served} served, ${refused} refused`}>
      {stops.map(({ model, reason, detail, retryAt }) => (
        <Note tone="bad">
          <strong>{`${model}: ${sentence(reason)}.`}</strong> {detail} Next try:{" "}
          <Time at={retryAt} />.
        </Note>
      ))}
      {cooldownUntil && (
        <Note tone="warn">
          The provider asked for a pause, which ends <Time at={cooldownUntil} />.
        </Note>
      )}
      <Stats
        of={[
          { label: <Term of="learned limit">Learned limit</Term>, value: pool.limit },
          { label: "In flight", value: pool.inFlight },
          { label: ["Waiting ", <Meta of={bands} />], value: sum(Object.values(waiting)) },
          { label: <Term of="interactive reserve">Reserved</Term>, value: pool.reserve },
        ]}
      />
      {limits.length > 1 && <p class="muted">Limits by model: {limits.join(", ")}.</p>}
      {first && last ? (
        <LimitAgainstLoad points={history} from={exactTime(first.at)} to={exactTime(last.at)} />
      ) : (
        <Empty title="No calls yet">The limit is drawn against the load once there is some.</Empty>
      )}
      <Form
        name="cap"
        id={pool.id}
        summary={pool.maximum ? `Capped at ${pool.maximum}` : "Set a maximum"}
        submit="Save"
      >
        <Input
          name="maximum"
          label="Most calls at once"
          type="number"
          value={pool.maximum}
          hint="Empty is no maximum."
        />
      </Form>
    </Panel>
  );
}

export const poolsPage = page({
  path: "/pools",
  section: "models",
  access: admins,
  async render({ call, base }) {
    const { data } = await call(listPools);
    return {
      title: "Models",
      tabs: modelTabs(base),
      body: (
        <>
          <p class="muted">
            A <Term of="call pool" /> finds out how many calls at once its provider serves, and
            keeps to that.
          </p>
          {data.map((pool) => (
            <Pool of={pool} />
          ))}
          {data.length === 0 && (
            <Panel flush>
              <Empty title="No pools yet">Each model that you add joins one.</Empty>
            </Panel>
          )}
          <Live when={data.length > 0} />
        </>
      ),
    };
  },
  forms: {
    async cap({ call, id, fields }) {
      await call(updatePool, {
        params: { pool: id },
        body: { maximum: fields.number("maximum") ?? null },
      });
      return { notice: "Saved." };
    },
  },
});
