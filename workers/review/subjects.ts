import { isRefusal } from "../../core/platform/api/refusal.ts";
import type { RequirementText } from "../../durable-objects/sandbox/review/examine/site.ts";
import type { Subject } from "../console/subject.ts";
import { receiveWebhook } from "../forges/webhooks.ts";
import { listDeadLetters, retryDeadLetter, wakeOverdueItems } from "../platform/dead-letters.ts";
import { problemResponse } from "../platform/problem.ts";
import { getObservation, listObservations } from "./examine/observations.ts";
import { reviewsPage } from "./examine/pages/list.tsx";
import { reviewPage } from "./examine/pages/review.tsx";
import { requestReview } from "./examine/requests.ts";
import { cancelReview, getReview, listReviews } from "./examine/reviews.ts";
import {
  createConversation,
  listConversations,
  removeConversation,
} from "./feedback/conversations/conversations.ts";
import { answerStream, conversationPage } from "./feedback/conversations/pages.tsx";
import {
  askQuestion,
  getTurn,
  listTurns,
  resumeTurn,
  stopTurn,
  streamTurn,
} from "./feedback/conversations/turns.ts";
import {
  createException,
  getNoise,
  listDisputes,
  listExceptions,
  removeException,
  ruleOnDispute,
} from "./feedback/disputes.ts";
import { approveFeedback, getFeedback, listFeedback, rejectFeedback } from "./feedback/feedback.ts";
import { listMarks, markIncorrect, unmarkIncorrect } from "./feedback/marks.ts";
import {
  getFeedbackModes,
  getFeedbackPreference,
  setFeedbackMode,
  setFeedbackPreference,
} from "./feedback/modes.ts";
import { disputesPage } from "./feedback/pages/disputes.tsx";
import { modesPage } from "./feedback/pages/modes.tsx";
import { outboxPage } from "./feedback/pages/outbox.tsx";
import { allFeedbackPage, approvalsPage } from "./feedback/pages/queue.tsx";
import { getPracticePage, standingPage } from "./feedback/standing.tsx";
import { backfillsSubject } from "./intake/backfills.ts";
import { explainItem, getItem, listEvents, listItems } from "./intake/items.ts";
import { backfillsPage } from "./intake/pages/backfills.tsx";
import { itemPage } from "./intake/pages/item.tsx";
import { itemsPage } from "./intake/pages/list.tsx";
import { checkoutsSubject, supplyItem } from "./intake/supplied.ts";
import { getRepositoryPractices, putRepositoryPractices } from "./practices/following.ts";
import { newPracticePage, practicePage } from "./practices/pages/editor.tsx";
import { practicesPage } from "./practices/pages/list.tsx";
import { scopePage } from "./practices/pages/scope.tsx";
import { trialPageWith } from "./practices/pages/trial.tsx";
import {
  getPractice,
  getPracticeVersion,
  listPractices,
  listPracticeVersions,
} from "./practices/reading.ts";
import { getReviewScope, putReviewScope } from "./practices/scope.ts";
import { proveScriptIsolation, tryPractices } from "./practices/trials.ts";
import { putPractice, resetPractice, switchPractice } from "./practices/writing.ts";
import { scanFilesPage } from "./scans/pages/files.tsx";
import { scansPage } from "./scans/pages/list.tsx";
import { scanPage } from "./scans/pages/scan.tsx";
import { schedulesPage } from "./scans/pages/schedules.tsx";
import { getScanReport, listScanFiles } from "./scans/report.ts";
import { sarifSubject } from "./scans/sarif.ts";
import { cancelScan, getScan, listScans, resumeScan, startScan } from "./scans/scans.ts";
import { schedulesSubject } from "./scans/schedules.ts";

export const reviewSubjects = (requirementText: RequirementText): Record<string, Subject> => ({
  backfills: { ...backfillsSubject, pages: [backfillsPage] },
  checkouts: checkoutsSubject,
  conversations: {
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
    pages: [conversationPage, answerStream],
  },
  feedback: {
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
      ruleOnDispute,
      createException,
      listExceptions,
      removeException,
      getNoise,
    ],
    pages: [approvalsPage, allFeedbackPage, disputesPage, modesPage, outboxPage],
  },
  intake: {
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
  },
  items: {
    title: "Items",
    operations: [listItems, getItem, explainItem, listEvents, listDeadLetters, retryDeadLetter],
    pages: [itemsPage, itemPage],
    sweep: wakeOverdueItems,
  },
  practices: {
    title: "Practices",
    operations: [
      listPractices,
      getPractice,
      putPractice,
      switchPractice,
      resetPractice,
      listPracticeVersions,
      getPracticeVersion,
      getRepositoryPractices,
      putRepositoryPractices,
      getReviewScope,
      putReviewScope,
      tryPractices(requirementText),
      proveScriptIsolation,
    ],
    pages: [
      practicesPage,
      practicePage,
      newPracticePage,
      trialPageWith(tryPractices(requirementText)),
      scopePage,
    ],
  },
  reviews: {
    title: "Reviews",
    operations: [
      requestReview,
      listReviews,
      getReview,
      cancelReview,
      listObservations,
      getObservation,
    ],
    pages: [reviewsPage, reviewPage],
  },
  sarif: sarifSubject,
  scans: {
    title: "Scans",
    operations: [
      startScan,
      listScans,
      getScan,
      listScanFiles,
      getScanReport,
      cancelScan,
      resumeScan,
    ],
    pages: [scansPage, scanPage, scanFilesPage],
  },
  schedules: { ...schedulesSubject, pages: [schedulesPage] },
  standing: {
    title: "Practice page",
    operations: [getPracticePage],
    pages: [standingPage],
  },
});
