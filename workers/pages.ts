import type { AnyPage } from "./console/routing/page.ts";
import { newAppPage } from "./forges/connections/pages/app.tsx";
import { connectionPage } from "./forges/connections/pages/connection.tsx";
import { connectionsPage } from "./forges/connections/pages/list.tsx";
import { diagnosisPage } from "./forges/projects/pages/diagnosis.tsx";
import { projectsPage } from "./forges/projects/pages/list.tsx";
import { projectPage } from "./forges/projects/pages/project.tsx";
import { boardPage } from "./ledger/requirements/pages/board.tsx";
import { packetPage, requirementPage } from "./ledger/requirements/pages/requirement.tsx";
import { editAskPage, newAskPage } from "./ledger/requirements/pages/writing.tsx";
import { modelPage, modelsPage } from "./models/pages/models.tsx";
import { poolsPage } from "./models/pools/pages.tsx";
import { usagePage } from "./models/usage/pages.tsx";
import { glossaryPage } from "./operations/pages/glossary.tsx";
import { overviewPage } from "./operations/pages/overview.tsx";
import { operationPage, referencePage } from "./operations/pages/reference.tsx";
import { outboxPage } from "./outbox/actions/pages.tsx";
import { noticesPage } from "./outbox/notices/pages.tsx";
import { reviewsPage } from "./review/examine/pages/list.tsx";
import { reviewPage } from "./review/examine/pages/review.tsx";
import { answerStream, conversationPage } from "./review/feedback/conversations/pages.tsx";
import { disputesPage } from "./review/feedback/pages/disputes.tsx";
import { modesPage } from "./review/feedback/pages/modes.tsx";
import { allFeedbackPage, approvalsPage } from "./review/feedback/pages/queue.tsx";
import { standingPage } from "./review/feedback/standing.tsx";
import { itemPage } from "./review/intake/items/pages/item.tsx";
import { itemsPage } from "./review/intake/items/pages/list.tsx";
import { newPracticePage, practicePage } from "./review/practices/pages/editor.tsx";
import { practicesPage } from "./review/practices/pages/list.tsx";
import { scopePage } from "./review/practices/pages/scope.tsx";
import { scansPage } from "./review/scans/pages/list.tsx";
import { scanPage } from "./review/scans/pages/scan.tsx";
import { constatFile, constatPage } from "./witness/constats/pages/constat.tsx";
import { sealedPage } from "./witness/constats/pages/list.tsx";
import { sharedEvidenceFile, sharedFile, sharedPage } from "./witness/constats/pages/shared.tsx";
import { doorPage, evidenceFile } from "./witness/door/pages/door.tsx";
import { queuePage } from "./witness/door/pages/queue.tsx";
import { chooserPage, homePage } from "./workspaces/pages/chooser.tsx";
import { memberPage, membersPage } from "./workspaces/pages/members.tsx";
import { auditPage, settingsPage } from "./workspaces/pages/settings.tsx";
import { tokensPage } from "./workspaces/pages/tokens.tsx";
import { accountPage } from "./workspaces/sessions/pages/account.tsx";
import { signInPages } from "./workspaces/sessions/pages/sign-in.tsx";

/** Every page, each with its access rule and its forms. A fixed path comes before a `{parameter}`. */
export const pages: AnyPage[] = [
  overviewPage,
  homePage,
  accountPage,
  connectionsPage,
  newAppPage,
  connectionPage,
  sealedPage,
  conversationPage,
  answerStream,
  queuePage,
  doorPage,
  evidenceFile,
  approvalsPage,
  allFeedbackPage,
  disputesPage,
  modesPage,
  glossaryPage,
  itemsPage,
  itemPage,
  standingPage,
  membersPage,
  memberPage,
  modelsPage,
  modelPage,
  newPracticePage,
  outboxPage,
  poolsPage,
  practicesPage,
  practicePage,
  projectsPage,
  projectPage,
  constatPage,
  constatFile,
  diagnosisPage,
  referencePage,
  operationPage,
  boardPage,
  newAskPage,
  requirementPage,
  editAskPage,
  packetPage,
  scopePage,
  reviewsPage,
  reviewPage,
  scansPage,
  scanPage,
  settingsPage,
  auditPage,
  noticesPage,
  sharedPage,
  sharedEvidenceFile,
  sharedFile,
  ...signInPages,
  tokensPage,
  usagePage,
  chooserPage,
];
