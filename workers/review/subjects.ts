import { isRefusal } from "../../core/platform/api/refusal.ts";
import { receiveWebhook } from "../forges/webhooks.ts";
import type { Subject } from "../platform/operation.ts";
import { problemResponse } from "../platform/problem.ts";
import { getObservation, listObservations } from "./examine/observations.ts";
import { requestReview } from "./examine/requests.ts";
import { cancelReview, getReview, listReviews } from "./examine/reviews.ts";
import {
  createConversation,
  listConversations,
  removeConversation,
} from "./feedback/conversations/conversations.ts";
import { streamTurn } from "./feedback/conversations/stream.ts";
import {
  askQuestion,
  getTurn,
  listTurns,
  resumeTurn,
  stopTurn,
} from "./feedback/conversations/turns.ts";
import {
  createException,
  listDisputes,
  listExceptions,
  removeException,
} from "./feedback/disputes.ts";
import { approveFeedback, getFeedback, listFeedback, rejectFeedback } from "./feedback/feedback.ts";
import { listMarks, markIncorrect, unmarkIncorrect } from "./feedback/marks.ts";
import {
  getFeedbackModes,
  getFeedbackPreference,
  setFeedbackMode,
  setFeedbackPreference,
} from "./feedback/modes.ts";
import { getNoise } from "./feedback/noise.ts";
import { getPracticePage } from "./feedback/standing.tsx";
import { listDeadLetters, retryDeadLetter, wakeOverdueItems } from "./intake/items/dead-letters.ts";
import { listEvents } from "./intake/items/events.ts";
import { getItem, listItems } from "./intake/items/items.ts";
import { explainItem } from "./intake/items/why.ts";
import { supplyItem } from "./intake/supplied.ts";
import {
  getPractice,
  getPracticeVersion,
  listPractices,
  listPracticeVersions,
} from "./practices/reading.ts";
import { getReviewScope, putReviewScope } from "./practices/scope.ts";
import { proveScriptIsolation, tryPractices } from "./practices/trials.ts";
import { putPractice, resetPractice, switchPractice } from "./practices/writing.ts";
import { getScanReport, listScanFiles } from "./scans/report.ts";
import { cancelScan, getScan, listScans, resumeScan, startScan } from "./scans/scans.ts";

export const conversationsSubject: Subject = {
  title: "Conversations",
  operations: [
    createConversation,
    listConversations,
    removeConversation,
    askQuestion,
    listTurns,
    getTurn,
    streamTurn,
    stopTurn,
    resumeTurn,
  ],
};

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

export const intakeSubject: Subject = {
  title: "Intake",
  operations: [supplyItem],

  mount(app) {
    app.post("/webhooks/:connection", async ({ env, executionCtx, req }) => {
      const execution = executionCtx as ExecutionContext;
      const taken = await receiveWebhook(env, execution, req.param("connection"), req.raw);
      if (isRefusal(taken)) return problemResponse(taken);

      const { outcome, itemIds } = taken;
      const used = outcome === "accepted" || outcome === "applied";
      const reply = { accepted: used, reason: used ? null : outcome, itemIds };
      return Response.json(reply, { status: 202 });
    });
  },
};

export const itemsSubject: Subject = {
  title: "Items",
  operations: [listItems, getItem, explainItem, listEvents, listDeadLetters, retryDeadLetter],
  sweep: wakeOverdueItems,
};

export const practicesSubject: Subject = {
  title: "Practices",
  operations: [
    listPractices,
    getPractice,
    putPractice,
    switchPractice,
    resetPractice,
    listPracticeVersions,
    getPracticeVersion,
    getReviewScope,
    putReviewScope,
    tryPractices,
    proveScriptIsolation,
  ],
};

export const reviewsSubject: Subject = {
  title: "Reviews",
  operations: [
    requestReview,
    listReviews,
    getReview,
    cancelReview,
    listObservations,
    getObservation,
  ],
};

export const scansSubject: Subject = {
  title: "Scans",
  operations: [startScan, listScans, getScan, listScanFiles, getScanReport, cancelScan, resumeScan],
};

export const standingSubject: Subject = { title: "Practice page", operations: [getPracticePage] };
