import { execa } from "execa";
import { checkoutLimits } from "../../../core/platform/limits.ts";
import { type ApiClient, ApiError } from "../../platform/client/client.ts";
import { CliError } from "../../platform/terminal.ts";

/** Uploads the files of a commit or tree, and gives the checkout's id. Null if it is past the limit. */
export async function uploadCheckout(
  client: ApiClient,
  folder: string,
  treeish: string,
): Promise<string | null> {
  const root = await execa("git", ["rev-parse", "--show-toplevel"], { cwd: folder, reject: false });
  if (root.failed) throw new CliError(`${folder} is not in a git repository.`);

  const options = ["--format=tar.gz", "-1", "--prefix=checkout/", "--end-of-options", treeish];
  const archive = await execa("git", ["archive", ...options], {
    cwd: root.stdout,
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: checkoutLimits.uploadBytes,
    reject: false,
  });
  if (archive.isMaxBuffer) return null;
  if (archive.failed) throw new CliError(new TextDecoder().decode(archive.stderr).trim());

  try {
    const sent = { contentType: "application/gzip" };
    return (await client.post<{ id: string }>("/checkouts", archive.stdout, sent)).id;
  } catch (error) {
    if (error instanceof ApiError && error.problem.status === 413) return null;
    throw error;
  }
}
