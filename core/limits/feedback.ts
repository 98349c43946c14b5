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
  /** A question in a conversation. */
  questionCharacters: 8000,
  /** Turns in one conversation. */
  turns: 200,
  /** Model calls in one turn of a conversation. */
  turnCalls: 8,
} as const;
