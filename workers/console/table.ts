import { accountPage } from "../sessions/pages/account.tsx";
import { signInPages } from "../sessions/pages/sign-in.tsx";
import { chooserPage, homePage } from "../workspaces/pages/chooser.tsx";
import { memberPage, membersPage } from "../workspaces/pages/members.tsx";
import { auditPage, settingsPage } from "../workspaces/pages/settings.tsx";
import { tokensPage } from "../workspaces/pages/tokens.tsx";
import { glossaryPage } from "./pages/glossary.tsx";
import { operationPage, referencePage } from "./pages/reference.tsx";
import type { AnyPage } from "./routing/page.ts";

/** Every page, each with its access rule and its forms. A fixed path comes before a `{parameter}`. */
export const pages: AnyPage[] = [
  homePage,
  chooserPage,
  ...signInPages,
  glossaryPage,
  referencePage,
  operationPage,
  accountPage,
  membersPage,
  memberPage,
  tokensPage,
  settingsPage,
  auditPage,
];
