import type { ForgeAccess, RepositoryName } from "../../core/forges/access.ts";
import type { AuthoringForge, WorkName } from "../../core/forges/forge.ts";
import { accountToVouchFor, maskedRecord, type WorkRecord } from "../../core/forges/record.ts";
import type { ForgeHost, RepositorySetup } from "../../core/forges/setup.ts";
import type { WebhookReader } from "../../core/forges/webhooks.ts";
import type { ClientOptions } from "./http/client.ts";
import { answering, failedAs } from "./http/errors.ts";
import { forgeServices, serviceOf } from "./services/index.ts";
import type { OwnIdentity } from "./webhooks/reader.ts";

/** One repository, from plain credentials. It makes no request until it is asked something. */
export function openForge(
  access: ForgeAccess,
  name: RepositoryName,
  options: ClientOptions = {},
): AuthoringForge & RepositorySetup {
  const methods = serviceOf(access.forge).repository(access, name, options);
  async function work(asked: WorkName, form?: "as_written"): Promise<WorkRecord> {
    const written = await methods.work(asked);
    const record = form ? written : maskedRecord(written);
    const account = accountToVouchFor(record);
    if (!account) return record;
    const trusted = await methods.canWrite(account).catch((error: unknown) => {
      if (failedAs(error, "forbidden")) return false;
      throw error;
    });
    return { ...record, trusted };
  }
  return answering<AuthoringForge & RepositorySetup>({
    ...methods,
    work,
    async listWork(query) {
      const page = await methods.listWork(query);
      return { ...page, records: page.records.map(maskedRecord) };
    },
    reviews: async (pullRequest) => (await methods.reviews(pullRequest)).map(maskedRecord),
  });
}

export function openHost(access: ForgeAccess, options: ClientOptions = {}): ForgeHost {
  return answering<ForgeHost>(serviceOf(access.forge).host(access, options));
}

export function webhookReader(forge: string, secret: string, own: OwnIdentity): WebhookReader {
  return serviceOf(forge).webhooks(secret, own);
}

/** Why these credentials cannot work on this forge, if that is plain without asking it. */
export function faultIn({ forge, token, app }: Omit<ForgeAccess, "apiUrl">): string | null {
  if (!app) return null;
  const { faultInApp } = serviceOf(forge);
  if (!faultInApp) {
    const titles = forgeServices.filter((one) => one.faultInApp).map(({ title }) => title);
    return `app: only ${titles.join(" or ")} has apps. Give a token.`;
  }
  return token ? "token: give a token or an app, and not both." : faultInApp(app);
}
