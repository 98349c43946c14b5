import { outboxPage } from "../actions/pages.tsx";
import { newAppPage } from "../connections/pages/app.tsx";
import { connectionPage } from "../connections/pages/connection.tsx";
import { connectionsPage } from "../connections/pages/list.tsx";
import { constatFile, constatPage } from "../constats/pages/constat.tsx";
import { sealedPage } from "../constats/pages/list.tsx";
import { sharedEvidenceFile, sharedFile, sharedPage } from "../constats/pages/shared.tsx";
import { answerStream, conversationPage } from "../conversations/pages.tsx";
import { doorPage, evidenceFile } from "../door/pages/door.tsx";
import { queuePage } from "../door/pages/queue.tsx";
import { disputesPage } from "../feedback/pages/disputes.tsx";
import { modesPage } from "../feedback/pages/modes.tsx";
import { allFeedbackPage, approvalsPage } from "../feedback/pages/queue.tsx";
import { itemPage } from "../items/pages/item.tsx";
import { itemsPage } from "../items/pages/list.tsx";
import { modelPage, modelsPage } from "../models/pages/models.tsx";
import { noticesPage } from "../notices/pages.tsx";
import { poolsPage } from "../pool/pages.tsx";
import { newPracticePage, practicePage } from "../practices/pages/editor.tsx";
import { practicesPage } from "../practices/pages/list.tsx";
import { scopePage } from "../practices/pages/scope.tsx";
import { diagnosisPage } from "../projects/pages/diagnosis.tsx";
import { projectsPage } from "../projects/pages/list.tsx";
import { projectPage } from "../projects/pages/project.tsx";
import { boardPage } from "../requirements/pages/board.tsx";
import { packetPage, requirementPage } from "../requirements/pages/requirement.tsx";
import { editAskPage, newAskPage } from "../requirements/pages/writing.tsx";
import { reviewsPage } from "../reviews/pages/list.tsx";
import { reviewPage } from "../reviews/pages/review.tsx";
import { scansPage } from "../scans/pages/list.tsx";
import { scanPage } from "../scans/pages/scan.tsx";
import { accountPage } from "../sessions/pages/account.tsx";
import { signInPages } from "../sessions/pages/sign-in.tsx";
import { standingPage } from "../standing/pages.tsx";
import { usagePage } from "../usage/pages.tsx";
import { chooserPage, homePage } from "../workspaces/pages/chooser.tsx";
import { memberPage, membersPage } from "../workspaces/pages/members.tsx";
import { auditPage, settingsPage } from "../workspaces/pages/settings.tsx";
import { tokensPage } from "../workspaces/pages/tokens.tsx";
import { glossaryPage } from "./pages/glossary.tsx";
import { overviewPage } from "./pages/overview.tsx";
import { operationPage, referencePage } from "./pages/reference.tsx";
import type { AnyPage } from "./routing/page.ts";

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
