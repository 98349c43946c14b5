import type { Subject } from "../api/operation.ts";
import { getPracticePage } from "./standing.ts";

export const standingSubject: Subject = { title: "Practice page", operations: [getPracticePage] };
