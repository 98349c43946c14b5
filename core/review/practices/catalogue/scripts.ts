import type { Script } from "../../examine/scripts/script.ts";
import { conventionalSubjects, emptySubjects, unfinishedCommits } from "./scripts/commits.ts";
import { committedCredentials, pastedCredentials } from "./scripts/credentials.ts";
import { floatingVersions, staleLockfile } from "./scripts/dependencies.ts";
import { swallowedErrors } from "./scripts/errors.ts";
import {
  buildOutput,
  conflictMarkers,
  debuggerStatements,
  missingDescription,
  oversizedChange,
} from "./scripts/review-ready.ts";
import {
  mergedOnRed,
  mergedUnapproved,
  unansweredThreads,
  unexplainedRejection,
} from "./scripts/reviewing.ts";
import { hiddenCharacters, injectionLeads } from "./scripts/security.ts";
import { focusedTests, skippedTests } from "./scripts/tests.ts";
import { tlsVerification } from "./scripts/tls.ts";
import { workflowInjection } from "./scripts/workflows.ts";
import { changelogEntry, placeholderText, untrackedReminders } from "./scripts/writing.ts";

/** By the name that a definition's `script.bundled` gives. */
export const bundledScripts: ReadonlyMap<string, Script> = new Map(
  Object.entries({
    "build-output": buildOutput,
    "changelog-entry": changelogEntry,
    "committed-credentials": committedCredentials,
    "conflict-markers": conflictMarkers,
    "conventional-subjects": conventionalSubjects,
    "debugger-statements": debuggerStatements,
    "empty-subjects": emptySubjects,
    "floating-versions": floatingVersions,
    "focused-tests": focusedTests,
    "hidden-characters": hiddenCharacters,
    "injection-leads": injectionLeads,
    "merged-on-red": mergedOnRed,
    "merged-unapproved": mergedUnapproved,
    "missing-description": missingDescription,
    "oversized-change": oversizedChange,
    "pasted-credentials": pastedCredentials,
    "placeholder-text": placeholderText,
    "skipped-tests": skippedTests,
    "stale-lockfile": staleLockfile,
    "swallowed-errors": swallowedErrors,
    "tls-verification": tlsVerification,
    "unanswered-threads": unansweredThreads,
    "unexplained-rejection": unexplainedRejection,
    "unfinished-commits": unfinishedCommits,
    "untracked-reminders": untrackedReminders,
    "workflow-injection": workflowInjection,
  }),
);
