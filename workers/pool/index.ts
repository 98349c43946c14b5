import type { Subject } from "../api/operation.ts";
import { getPool, listPools, updatePool } from "./pools.ts";

export const poolSubject: Subject = {
  title: "Call pools",
  operations: [listPools, getPool, updatePool],
};
