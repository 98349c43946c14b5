export const reviewLimits = {
  /** One source supplied with an item, as text. */
  suppliedSourceBytes: 16 * 1024 * 1024,
  /** The patch of one file. A larger one is named as unread. */
  filePatchCharacters: 1024 * 1024,
  /** All the patches of one change. Files past it are named as unread. */
  diffCharacters: 8 * 1024 * 1024,
  /** A changed file that is captured whole. Of a larger one, practices see the patch. */
  wholeFileBytes: 256 * 1024,
  /** All the files of one change that are captured whole. */
  wholeFilesCharacters: 2 * 1024 * 1024,
  /** Edited files of one change that a forge is asked for whole. Added files take no request. */
  wholeFileRequests: 30,
  /** Requests for the base's `.gitattributes` files and package managers' ledgers. */
  attributeFiles: 10,
  /** Lines about generated, vendored or binary files that count in one `.gitattributes`, from its end. */
  attributeRules: 300,
  /** The sources in one prompt. More is split across prompts. */
  promptSourceCharacters: 96_000,
  /** An edited file that a prompt shows whole, if it has room. Of a longer one it shows the patch. */
  promptWholeFileCharacters: 32_000,
  /** Prompts that one practice may take for one piece of work. */
  promptsPerPractice: 24,
  /** One answer, with any reasoning that the model bills as output. */
  answerTokens: 8192,
  /** Practices that share one model call. */
  practicesPerCall: 8,
  /** Rounds of reading and searching the checkout in one call. */
  toolTurns: 6,
  /** Problems of one candidate that admission checks. */
  problemsPerCandidate: 500,
  /** Problems in one observation, worst first. Its summary says when there were more. */
  problemsPerObservation: 25,
  /** Citations of one problem or example. */
  citationsPerProblem: 5,
  /** Examples, and open questions, in one observation. */
  asidesPerObservation: 5,
  /** Unread files that one observation names. Its review names them all. */
  unreadNamed: 50,
  /** Exemptions that a change claims for itself, and one observation lists. */
  exemptionsNamed: 50,
  /** Requests for the bytes of changed files that the forge says nothing about. */
  fileRequests: 12,
  /** A citation's quote. A longer one keeps its beginning. */
  quoteCharacters: 600,
  /** A summary, message, suggestion or open question. */
  proseCharacters: 1000,
} as const;
