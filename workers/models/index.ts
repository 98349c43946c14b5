import type { Subject } from "../api/operation.ts";
import { assignModel, listModelAssignments, unassignModel } from "./assignments.ts";
import { createModel, getModel, listModels, removeModel, updateModel } from "./models.ts";
import { tryModel } from "./try.ts";

export const modelsSubject: Subject = {
  title: "Models",
  operations: [
    createModel,
    listModels,
    getModel,
    updateModel,
    removeModel,
    tryModel,
    listModelAssignments,
    assignModel,
    unassignModel,
  ],
};
