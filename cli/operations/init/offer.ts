export interface InitOptions {
  repo: string;
  forge?: string;
  from?: string;
  /** The answers that were given as options, by each offer's name. */
  [offer: string]: string | boolean | undefined;
}

export interface Proposal {
  /** By their paths from the top of the repository. One that exists is touched only by its `merge`. */
  files: {
    path: string;
    text: string;
    executable?: boolean;
    /** Adds to what the file holds, and keeps all of that. It throws if it cannot. */
    merge?(existing: string): string;
  }[];
  /** What a person has still to do, given the files that were there already. */
  steps(existing: string[]): string[];
}

/** One thing that `assay init` can set up. */
export interface Offer {
  /** Gives the options `--NAME` and `--no-NAME`. */
  name: string;
  /** Ends the sentence "Add …". */
  subject: string;
  /** Set if it is made without asking. Any other is asked about on a terminal, and else passed over. */
  byDefault?: true;
  propose(folder: string, options: InitOptions): Promise<Proposal>;
}
