import { daySeconds, hourMs, minuteMs } from "./time.ts";

export const apiLimits = {
  /** A JSON request body, unless its route states another size. */
  bodyBytes: 1024 * 1024,
  /** Levels of nesting in a JSON request body. */
  bodyDepth: 100,
  /** Rows in one page of a list. */
  pageRows: 200,
  /** A name of a workspace, member or token. */
  nameCharacters: 200,
  /** Any address that Assay is given. */
  urlCharacters: 2000,
  /** An `Idempotency-Key` header. */
  idempotencyKeyCharacters: 255,
} as const;

export const archiveLimits = {
  /** Rows in one page of an export or an import. */
  rowsPerPage: 500,
  /** An exported page ends once it holds this much text. */
  charactersPerPage: 1_000_000,
  /** One imported page. */
  pageBytes: 16 * 1024 * 1024,
  /** One imported blob. */
  blobBytes: 64 * 1024 * 1024,
} as const;

export const checkoutLimits = {
  /** An uploaded checkout, as a gzipped tar. */
  uploadBytes: 96 * 1024 * 1024,
  /** All the files of a checkout, unpacked. Past it, practices that read only the diff still run. */
  unpackedBytes: 512 * 1024 * 1024,
  /** Files in a checkout. */
  files: 50_000,
  /** One file of a checkout. A larger one is listed, and neither read nor searched. */
  fileBytes: 4 * 1024 * 1024,
  /** Hits that one search shows. All are counted. */
  searchHits: 40,
} as const;

export const consoleLimits = {
  /** A session, from signing in. */
  sessionDays: 14,
  /** An invitation link, which also ends when it is used. */
  invitationDays: 7,
  /** A link that signs in as the operator. */
  operatorLinkHours: 12,
  /** A passkey prompt, or a visit to GitHub to sign in. */
  ceremonyMinutes: 10,
  /** Passkeys of one person. */
  passkeys: 20,
  /** Browser faults that a deployment takes in a minute. */
  browserFaultsPerMinute: 30,
  /** Markdown that a page formats. Longer text is shown whole, as plain text. */
  markdownCharacters: 10_000,
  /** Lines of a diff that a page shows. It says how many it left out. */
  diffLines: 4000,
} as const;

export const diffLimits = {
  /** Lines in all the patches of one change. The longest files past it are named as unread. */
  lines: 200_000,
  /** Files that are listed of one change. A review of more is incomplete. */
  files: 20_000,
  /** A path in a supplied diff. */
  pathCharacters: 4096,
} as const;

export const feedbackLimits = {
  /** Problems that one review says on the work. The rest are counted and linked. */
  notes: 5,
  /** A comment or note that Assay posts, with its marker. GitHub takes 65,536. */
  bodyCharacters: 60_000,
  /** A problem's message or suggestion, as it is posted. */
  sentenceCharacters: 1000,
  /** A quote, as it is posted. */
  quoteCharacters: 1500,
  /** Lines of a quote, as it is posted. */
  quoteLines: 12,
  /** Fixed problems that the summary goes on naming. Older ones are counted. */
  fixedListed: 10,
  /** Model calls that wording one review's feedback may take, corrections included. */
  composerCalls: 3,
  /** Rewordings that the composer may be asked for, over all pieces of one review. */
  composerEdits: 5,
  /** How long feedback waits for the composer. Plain wording then goes out. */
  composerMs: 90_000,
  /** The reason given for a dispute, a mark or an exception. */
  reasonCharacters: 1000,
  /** The key of a comment that an admin publishes. */
  publishKeyCharacters: 100,
  /** Times that an action is sent, when each is refused or proved absent, before it fails. */
  sends: 12,
  /** Items whose observations make up a developer's standing in one practice. */
  standingItems: 30,
  /** Recent observations of one account that its practice page reads. */
  standingObservations: 2000,
  /** Commands on one piece of work that are answered within an hour. */
  repliesPerHour: 20,
  /** Refusals of commands that are posted in one project in a day. */
  refusalsPerDay: 20,
  /** How long a command waits for its answer, or for its review to end. */
  replyMs: 900_000,
  /** A question in a conversation or a comment. */
  questionCharacters: 8000,
  /** Turns in one conversation. */
  turns: 200,
  /** Model calls in one turn of a conversation. */
  turnCalls: 8,
} as const;

export const forgeLimits = {
  /** One request to a forge, or one silence in a download. */
  requestMs: 30_000,
  /** The same, to check a credential or to remove a webhook, while a person waits. */
  attendedMs: 8000,
  /** One JSON reply or raw diff from a forge. */
  replyBytes: 24 * 1024 * 1024,
  /** Redirects that one request follows. */
  redirects: 4,
  /** Pages of one list, such as a pull request's files or comments. */
  pages: 60,
  /** All the patches of one change. The files past it are named, and marked as too large. */
  patchCharacters: 16 * 1024 * 1024,
  /** Files whose patches Assay works out itself, when a forge cannot compare two commits. */
  comparedFiles: 100,
  /** Recent deliveries kept for each connection. */
  recentDeliveries: 200,
  /** Requests for the diffs of a pull request's earlier commits. Later ones go unread. */
  commitDiffs: 50,
  /** Folders that are listed one by one, where a repository's tree is too large for one reply. */
  listedFolders: 24,
} as const;

export const ledgerLimits = {
  /** A requirement's title. */
  titleCharacters: 300,
  /** A requirement's objective. */
  objectiveCharacters: 20_000,
  /** A requirement's Markdown body. */
  bodyCharacters: 65_536,
  /** Acceptance criteria of one requirement. */
  criteria: 100,
  /** A criterion, a reason, a claim, a reviewer's comment in a packet, or a checkpoint's summary or next step. */
  lineCharacters: 2000,
  /** Scope keys, tags, dependencies or path patterns of one requirement, each. */
  listEntries: 50,
  /** Segments of one scope key. */
  scopeKeySegments: 16,
  /** Lines of one Markdown file or issue. */
  markdownLines: 3000,
  /** The start of a pull request's description that is searched for `Assay: REQ-12`. */
  namingCharacters: 131_072,
  /** Markdown files in one import. */
  importedFiles: 200,
  /** One import, all its files together. */
  importBytes: 1024 * 1024,
  /** Requirements in one page of the ledger export. */
  exportedRows: 25,
  /** Steps in the task list of a requirement's body. */
  steps: 500,
  /** Pieces of context attached to one requirement. */
  contexts: 50,
  /** One piece of context. */
  contextBytes: 256 * 1024,
  /** The largest budget that a packet can be given. */
  packetBytes: 256 * 1024,
  /** A checkpoint's proof. */
  proofCharacters: 65_536,
  /** Claims in one attempt's report. */
  claims: 50,
  /** The longest lease. */
  leaseSeconds: daySeconds,
  /** The longest time that an envelope can allow one attempt. */
  attemptSeconds: 7 * daySeconds,
  /** Automatic retries that an envelope can allow. */
  automaticRetries: 10,
  /** Reviewers' comments that are offered to one packet. */
  remarks: 50,
  /** Pull requests that can wait their turn on one requirement. */
  queuedAttempts: 10,
} as const;

export const modelLimits = {
  /** Models in one workspace. */
  modelsPerWorkspace: 50,
  /** A provider's API key. */
  apiKeyCharacters: 4000,
  /** Calls in flight that one pool will ever allow. */
  callsInFlight: 1000,
  /** The wait for a call's first token, which includes any queue at the provider. */
  firstTokenMs: 10 * minuteMs,
  /** Silence in the middle of an answer. */
  silenceMs: 3 * minuteMs,
  /** One whole call. */
  callMs: 30 * minuteMs,
  /** One answer's text and tool calls. A longer one counts as truncated. */
  answerCharacters: 2_000_000,
  /** How long the record of one call is kept. Totals by day and month stay. */
  callRecordDays: 400,
  /** Days in one usage report. */
  usageReportDays: 366,
} as const;

export const pollingLimits = {
  /** Projects that one sweep starts to poll. */
  projectsPerSweep: 100,
  /** Changed pull requests, and changed issues, that one poll looks into. The rest wait a minute. */
  changesPerPoll: 25,
  /** Pull requests whose checks one poll reads. */
  checksPerPoll: 10,
  /** How long after a push a poll follows checks that have not settled. */
  followChecksMs: 6 * hourMs,
  /** Requests an hour that the polls of one connection plan to spend on listing work. */
  requestsPerHour: 1200,
} as const;

export const practiceLimits = {
  /** Practices of a workspace's own, beside the catalogue. */
  ownPractices: 200,
  /** A practice's criteria, and its guidance. */
  textCharacters: 12_000,
  /** Entries in one list of a definition or a review scope, such as globs or labels. */
  listEntries: 200,
  /** One glob, label or word in such a list. */
  entryCharacters: 200,
  /** A practice as a Markdown file. */
  fileBytes: 512 * 1024,
  /** Practices in one trial. */
  practicesPerTrial: 20,
  /** A practice script's source. */
  scriptCharacters: 64_000,
  /** What a script is given, as JSON: a diff of some 40,000 lines. */
  scriptInputCharacters: 4 * 1024 * 1024,
  /** Memory of one script run, its input included. */
  scriptMemoryBytes: 32 * 1024 * 1024,
  /** Interpreter steps (calls and loop turns) of one script run. */
  scriptSteps: 20_000_000,
  /** The time of one script run, its searches included. */
  scriptMs: 60_000,
  /** Searches and file reads of one script run. */
  scriptLookups: 50,
  /** What a script returns, as JSON. */
  scriptResultCharacters: 256_000,
} as const;

export const projectLimits = {
  /** Attempts that one project runs at once. A new project has three. */
  lanes: 1000,
  /** Judges of one project, and readers of one project. */
  grants: 200,
  /** A token, a webhook secret or an app's private key. */
  credentialCharacters: 8000,
} as const;

export const ruleLimits = {
  /** Files of written rules that one review reads, links and imports included. */
  files: 16,
  /** One such file. A larger one is named as unread. */
  fileBytes: 256 * 1024,
  /** Links and imports that are followed in a row. */
  hops: 4,
  /** All the written rules in one prompt. Longer files are abridged, and named. */
  characters: 20_000,
  /** Disputed and marked problems that one prompt recalls. */
  corrections: 8,
  /** A project's newest disputes, and its newest marks, that those are chosen from. */
  correctionsSearched: 100,
} as const;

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
  /** Prompts that one practice may take for one piece of work. */
  promptsPerPractice: 24,
  /** Practices that share one model call. */
  practicesPerCall: 24,
  /** Changed lines that one call is meant to read closely. Parts grow when they would be too many. */
  partChangedLines: 300,
  /** Files of a change whose results are carried over a push. A larger one is asked afresh. */
  carriedFiles: 500,
  /** Claims that one call tries to refute. */
  claimsPerRefutation: 15,
  /** Rounds of reading and searching the checkout in one call. */
  toolTurns: 6,
  /** Problems of one candidate that admission checks. */
  problemsPerCandidate: 500,
  /** Problems in one script's observation, worst first. Its summary says when there were more. */
  problemsPerObservation: 25,
  /** The same for a model's observation, and the refuted claims that it records. */
  problemsPerModelObservation: 100,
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

export const contextLimits = {
  /** The context that a prompt is given for even the smallest change. */
  baseCharacters: 12_000,
  /** What each changed line adds to that. */
  charactersPerLine: 100,
  /** The most context in one prompt. */
  characters: 48_000,
  /** Changed files in one prompt that are given context. */
  changedFiles: 60,
  /** A file that context is taken from. */
  fileCharacters: 256 * 1024,
  /** Names whose definitions or callers are looked for. */
  names: 600,
  /** Files of the checkout that are searched for those names, nearest to the change first. */
  filesScanned: 4000,
  /** All the files that are searched. */
  scannedCharacters: 32 * 1024 * 1024,
  /** Files that the search finds and that are then parsed, the likeliest first. */
  filesParsed: 48,
  /** All of those, and again all the changed files. Each line counts for 16 more. */
  parsedCharacters: 1536 * 1024,
} as const;

export const scanLimits = {
  /** Tokens, read and written, that a scan may spend unless it is given another budget. */
  defaultBudgetTokens: 5_000_000,
  /** One file in a scan. A larger one is listed as excluded. */
  fileCharacters: 256 * 1024,
  /** Files times practices in one scan, since it is sealed in one transaction. */
  pairs: 200_000,
  /** Scans of one project whose list of files is kept. Older ones keep their totals. */
  inventoriesKept: 10,
} as const;

export const storageLimits = {
  /** Bytes in a D1 database on Cloudflare. A local server is bounded by its disk. */
  databaseSize: 10_000_000_000,
  /** With less room than this, storage counts as full. */
  leastFreeBytes: 16 * 1024 * 1024,
  /** The percentage of its room at which the database is said to be filling. */
  warningPercent: 80,
  /** How near the date of filling comes before that is said, whatever the size. */
  warningDays: 60,
} as const;

export const witnessLimits = {
  /** A verdict's reason, or the note of a manual review. */
  reasonCharacters: 10_000,
  /** One report or picture, pushed or inside an archive. */
  reportBytes: 24 * 1024 * 1024,
  /** One CI artifact or pushed archive, as it is downloaded. */
  archiveBytes: 32 * 1024 * 1024,
  /** All that is unpacked from one archive. */
  unpackedBytes: 128 * 1024 * 1024,
  /** Entries in one archive. */
  archiveEntries: 10_000,
  /** How deeply the elements of an XML report may nest. */
  xmlDepth: 100,
  /** Test cases, mutants or covered files in one report, and covered lines in one file. */
  reportEntries: 400_000,
  /** Values in one JSON report, where an object or a list counts as three. */
  reportValues: 2_500_000,
  /** Attributes of one XML element. */
  xmlAttributes: 1000,
  /** Files kept for one commit, pushed or from CI artifacts. */
  uploadsPerCommit: 500,
  /** How long a commit's uploads wait for an attempt to name it. What was observed of them stays. */
  uploadDays: 90,
  /** Findings in one commit's proofs and SARIF logs, on changed lines or not. */
  findingsPerCommit: 20_000,
  /** Proofs and SARIF runs that are read for one commit. */
  reportsPerCommit: 100,
  /** What is kept of a tool's message for one finding. */
  findingCharacters: 500,
  /** How long the check `assay/review` stays pending before it fails, saying what it waits for. */
  reviewCheckPendingMinutes: 120,
  /** CI artifacts read for one commit. */
  artifactsPerCommit: 50,
  /** Pull requests that name one requirement and are remembered by it. */
  pullRequestsPerRequirement: 20,
  /** Manual reviews of one attempt at one head. */
  manualReviews: 50,
  /** Pictures kept from one archive. */
  picturesPerArchive: 30,
  /** Addresses that a workspace's notices go to. */
  noticeHooks: 20,
} as const;

export const workLimits = {
  /** A webhook's body. GitHub sends none larger. */
  webhookBytes: 25 * 1024 * 1024,
  /** An item sent as JSON, with its sources. */
  suppliedItemBytes: 24 * 1024 * 1024,
  /** The title of an item sent as JSON. */
  titleCharacters: 1000,
  /** The body of an item sent as JSON, where a longer text goes in a source. A longer one on a forge is cut, and counts as not read whole. */
  bodyCharacters: 262_144,
  /** Requests to review one item, in an hour. */
  requestsPerHour: 20,
  /** Pull requests or issues in one backfill, or one round of a schedule. */
  backfillItems: 1000,
  /** Retries of a review after faults of its own. Outages and budgets spend none. */
  reviewRetries: 5,
  /** How long a review or a scan waits out an outage with no new answer. It then ends with what it has. */
  outageDays: 7,
  /** How long a running review of an older version can keep a newer one waiting. */
  outdatedReviewMs: 5 * minuteMs,
  /** How long one request may wait for a review to end. */
  waitSeconds: 60,
} as const;
