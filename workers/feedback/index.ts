import type { Subject } from "../api/operation.ts";
import { createException, listDisputes, listExceptions, removeException } from "./disputes.ts";
import { approveFeedback, getFeedback, listFeedback, rejectFeedback } from "./feedback.ts";
import { listMarks, markIncorrect, unmarkIncorrect } from "./marks.ts";
import {
  getFeedbackModes,
  getFeedbackPreference,
  setFeedbackMode,
  setFeedbackPreference,
} from "./modes.ts";
import { getNoise } from "./noise.ts";

export const feedbackSubject: Subject = {
  title: "Feedback",
  operations: [
    listFeedback,
    getFeedback,
    approveFeedback,
    rejectFeedback,
    getFeedbackModes,
    setFeedbackMode,
    getFeedbackPreference,
    setFeedbackPreference,
    markIncorrect,
    unmarkIncorrect,
    listMarks,
    listDisputes,
    createException,
    listExceptions,
    removeException,
    getNoise,
  ],
};
