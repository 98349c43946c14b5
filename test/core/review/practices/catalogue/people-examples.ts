import { checked, committed, described, discussed, reviewed, token } from "./examples.ts";

const template = "<!-- Say why.\nAnd how. -->\r\n## Why\r\n\r\n- [ ] Tests pass\r\n";
const describing = {
  fails: [described(""), described(template)],
  passes: [
    described(`${template}Uploads timed out.`),
    described("Fixes #12"),
    described("- [x] Retry uploads"),
  ],
};

const remark = (author) => ({ id: author, author, body: "Why not a map?" });
const verdict = (author, verdict) => ({ id: `${author}-${verdict}`, author, verdict });

export const peopleExamples = {
  "describe-the-change": describing,
  "describe-the-issue": describing,
  "no-pasted-credentials": {
    fails: [described(`It fails with\ncurl -H "Authorization: token ${token}"`)],
    passes: [described('It fails with\ncurl -H "Authorization: token $TOKEN"')],
  },
  "no-placeholder-text": {
    fails: [described("## Rollout\nTBD"), described("- Owner: TBD")],
    passes: [described("The date is TBD until the vendor answers.\n```\nTBD\n```")],
  },
  "finish-your-commits": {
    fails: [committed("fixup! Retry uploads"), committed("wip"), committed("WIP: uploads")],
    passes: [committed("Wipe the cache"), committed("Do not merge adjacent cells")],
  },
  "subjects-name-the-change": {
    fails: [committed("fix"), committed("More changes...\n\nA long body.")],
    passes: [committed("Fix uploads"), committed("修正"), committed("update", 2)],
  },
  "conventional-commits": {
    fails: [committed("Retry uploads")],
    passes: [committed("fix(upload)!: retry"), committed("Merge branch 'a'", 2)],
  },
  "explain-requested-changes": {
    fails: [reviewed({ verdict: "changes_requested" })],
    passes: [
      reviewed({ verdict: "changes_requested", body: "Close the file." }),
      reviewed({ verdict: "changes_requested", notes: [{ remarks: [remark("reviewer")] }] }),
      reviewed({ verdict: "approved" }),
    ],
  },
  "answer-every-thread": {
    fails: [discussed({ threads: [{ resolved: false, remarks: [remark("reviewer")] }] })],
    passes: [
      discussed({ threads: [{ resolved: true, remarks: [remark("reviewer")] }] }),
      discussed({ threads: [{ resolved: null, remarks: [remark("reviewer")] }] }),
      discussed({
        threads: [{ resolved: false, remarks: [remark("reviewer"), remark("author")] }],
      }),
    ],
  },
  "merge-on-green": { fails: [checked("failed")], passes: [checked("passed"), checked("skipped")] },
  "merge-with-approval": {
    fails: [
      discussed({}),
      discussed({ reviews: [verdict("one", "changes_requested"), verdict("two", "approved")] }),
      discussed({ reviews: [verdict("one", "changes_requested"), verdict("one", "commented")] }),
    ],
    passes: [
      discussed({}, "maintainer"),
      discussed({ reviews: [verdict("one", "changes_requested"), verdict("one", "approved")] }),
    ],
  },
};
