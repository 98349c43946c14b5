import type { Script } from "../../../../examine/scripts/script.ts";
import {
  codePaths,
  forScans,
  type Group,
  onEdits,
  prosePaths,
  testPaths,
  type Written,
} from "../../entry.ts";
import { doesNotApply, findLines, lineScript } from "../../reading/answers.ts";
import { stretchesOf } from "../../reading/lines.ts";
import { isCode, isShipped, isTest } from "../../reading/paths.ts";
import { committedCredentials, pastedCredentials } from "./credentials.ts";
import { tlsVerification } from "./tls.ts";
import { workflowInjection } from "./workflow-injection.ts";

const reordering = /[\u202a-\u202e\u2066-\u2069]/;
const rightToLeft = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}]/u;

const hiddenCharacters = lineScript({
  reads: ({ path }) => isCode(path) && !isTest(path),
  knows: () => true,
  hint: reordering,
  find: ({ line }) =>
    rightToLeft.test(line.text)
      ? null
      : "An invisible character reorders this line, so it may not read as it runs.",
  suggestion: "Remove the character, or write it as an escape.",
  whenMet: "No invisible character reorders a line.",
});

const builtText = /\$\{|#\{|%s|\{\w*\}|["'`]\s*[+.%]\s*[\w$(]|\.format\(/;
const query =
  /\b(?:select\b.{1,200}\bfrom|insert\s+into|update\b.{1,80}\bset|delete\s+from|where|order\s+by)\s/i;
const sink =
  /\beval\(|new Function\(|(?:inner|outer)HTML\s*\+?=|dangerouslySetInnerHTML|\b(?:mark_safe|html_safe|raw|unsafe\w*)\b[(\s]|(?<![.\w])exec(?:Sync)?\(|child_process|os\.(?:system|popen)\(|shell\s*[=:]\s*[Tt]rue|exec\.Command\(|getRuntime\(\)\.exec|\bsystem\(|pickle\.loads?\(|yaml\.load\(/;

/** Only a model can tell where a value came from, but this spares it the changes with no sink. */
const injectionLeads: Script = ({ sources }) => {
  const code = stretchesOf(sources).filter(
    ({ path, generated }) => isCode(path) && !generated && isShipped(path),
  );
  const leads = findLines(code, {
    hint: /\S/,
    find({ line }) {
      if (sink.test(line.code)) return "This runs or renders text. Where does the text come from?";
      const buildsQuery = line.code.trim() && query.test(line.text) && builtText.test(line.text);
      return buildsQuery ? "This builds a query from parts. Where do they come from?" : null;
    },
  });
  if (leads.length > 0) return { leads };

  const summary =
    "No written line builds a query, runs a command or renders markup in a known way.";
  const unread = code.filter(({ language }) => !language).map(({ path }) => ({ path }));
  return { ...doesNotApply(summary), unread };
};

const noCommittedCredentials: Written = {
  title: "Commit no credentials",
  startsOn: true,
  severity: "critical",
  script: { bundled: "committed-credentials", run: committedCredentials },
  criteria:
    "No written line holds a token in a known issuer's format, a private key outside tests and examples, a random-looking password in shipped code or settings, or a secret in a .env file. A line that one commit adds and another removes counts. Values that are plainly made up, and keys that are public by design, do not.",
  guidance:
    "A pushed credential is in every clone, and public ones are tried within minutes. Good code reads secrets from its environment, and commits an example file with the names alone.",
};

export const secureDefaults: Group = {
  "no-committed-credentials": {
    ...noCommittedCredentials,
    reads: { diff: "required", commits: "optional" },
  },
  "files-hold-no-credentials": forScans(noCommittedCredentials, "Files hold no credentials"),
  "no-pasted-credentials": {
    title: "Paste no credentials",
    startsOn: true,
    kinds: ["pull_request", "commit_range", "issue", "document"],
    reviewOn: onEdits,
    reads: { description: "required" },
    severity: "critical",
    script: { bundled: "pasted-credentials", run: pastedCredentials },
    criteria: "Neither the title nor the text holds a token in a known issuer's format.",
    guidance:
      "Logs and commands are pasted with their tokens still in them, and go out by mail before anyone can edit. A good paste has been read once, with each secret replaced by its name.",
  },
  "keep-tls-verification": {
    title: "Leave certificate checks on",
    startsOn: true,
    severity: "major",
    script: { bundled: "tls-verification", run: tlsVerification },
    criteria:
      "No written line of shipped code, a script or a settings file turns off the check of TLS certificates, unless under an option that asks for just that, or in a command that calls the machine itself.",
    guidance:
      "With the check off, anyone on the path can read and alter the traffic, and nothing ever fails to show it. For a private server, good code trusts its one certificate authority.",
  },
  "no-hidden-characters": {
    title: "Let code read as it runs",
    startsOn: true,
    severity: "major",
    script: { bundled: "hidden-characters", run: hiddenCharacters },
    criteria:
      "No written line of code holds an invisible character that reorders text, unless the line has right-to-left writing in it.",
    guidance:
      "These characters can show a reviewer a comment where the compiler sees a statement. Where one is needed, good code writes it as an escape.",
  },
  "safe-workflow-scripts": {
    title: "Keep strangers' text out of CI scripts",
    startsOn: true,
    severity: "critical",
    script: { bundled: "workflow-injection", run: workflowInjection },
    criteria:
      "No script of a workflow or an action has a title, body, comment, commit message, author or branch name expanded into it, directly or through `env`, `matrix` or a job's `outputs`. What a step computes is not followed.",
    guidance:
      "The expansion happens before the shell starts, so a pull request's title becomes a command with the workflow's token. A good step takes such text through `env`.",
  },
  "input-stays-data": {
    title: "Keep input as data",
    startsOn: true,
    appliesWhen: { paths: codePaths, ignorePaths: testPaths },
    severity: "critical",
    script: { bundled: "injection-leads", run: injectionLeads },
    criteria:
      "Not met when written code joins a value that a user or another system controls into a query, a command, markup or code, with no binding or escaping. The diff must show where the value comes from. Constants, numbers, bound parameters, tagged templates, and values checked against a list are fine.",
    guidance:
      "Text that is joined into a program can rewrite it. Good code keeps the two apart, with bound parameters, argument lists, and templates that escape.",
  },
  "guard-every-entrance": {
    title: "Check who is asking",
    startsOn: true,
    appliesWhen: {
      paths: codePaths,
      ignorePaths: testPaths,
      mentions: ["route", "app.", "handle", "mapping", "auth", "permission", "admin", "csrf"],
    },
    severity: "critical",
    criteria:
      "Not met when the diff removes or bypasses a check of identity or permission with nothing in its place, or adds an endpoint that reads or changes private data without the check that its visible neighbours have. Quote the changed line, and the neighbour if there is one. Never assume that a check is missing because it is not shown: it may be applied elsewhere.",
    guidance:
      "One unguarded entrance undoes all the guarded ones, and it works perfectly in every test. Good code refuses by default, and checks the caller against the very record that is asked for.",
  },
  "no-vulnerabilities": {
    title: "Open no way in",
    startsOn: true,
    appliesWhen: { ignorePaths: [...prosePaths, ...testPaths] },
    reads: { diff: "required", checkout: "optional" },
    severity: "critical",
    criteria:
      "Not met when changed code or settings let someone read, change or exhaust what they should not: outside input that reaches a query, command, path, URL, redirect, markup, pattern or deserialiser unchecked; a record reached by its id with no check of its owner or tenant; a check that can be bypassed or fails open; a token or signature that is guessable, unverified, never expires or is compared unsafely; weak cryptography; private data or internals in a reply, an error or a URL; permissions, origins or cookies that are wider than needed; input of unbounded size or cost. Give as the trigger who controls what, and as the effect what they gain. Values that only the operator or the code sets are trusted.",
    guidance:
      "A hole works perfectly for every honest user, so no test of the feature finds it. Good code knows which of its values come from outside, and checks each where it enters.",
  },
  "keep-secrets-out-of-logs": {
    title: "Keep secrets out of logs",
    startsOn: true,
    appliesWhen: {
      paths: codePaths,
      ignorePaths: testPaths,
      mentions: ["log", "print", "console.", "trace"],
    },
    severity: "major",
    criteria:
      "Not met when written code logs or prints a password, token, key, cookie or payment number, or a whole object that the diff shows to hold one. Identifiers, lengths and redacted values are fine, and so is a command whose purpose is to show a secret to its owner.",
    guidance:
      "Logs are kept longer and read more widely than the data that they describe. A good line names the record, and leaves out its contents.",
  },
};
