import type { Command } from "commander";

export function deployVerbs(program: Command): void {
  program
    .command("deploy")
    .description("create what Assay needs on your Cloudflare account, and deploy; safe to repeat")
    .option("--dry-run", "check the migrations and build the worker, without reaching Cloudflare")
    .option("--public-url <url>", "the address that people use, such as a custom domain")
    .option("--new-admin-token", "replace the admin token")
    .action(async (options) => (await import("./deploy.ts")).deploy(options));
}
