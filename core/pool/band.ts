import * as z from "zod";

export const band = z.enum(["interactive", "batch", "background"]);
export type Band = z.infer<typeof band>;
