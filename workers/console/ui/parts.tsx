import type { Child, PropsWithChildren } from "hono/jsx";
import { glossary, stateInWords, type TermName } from "../../../core/platform/glossary.ts";
import { useDrawing } from "./drawing.ts";
import { exactTime, relativeTime, sentence } from "./words.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";

const toneWords: Record<Exclude<Tone, "plain">, string> = {
  good: "met verified done accept passed live merged published reconciled delivered fixed ok accepted applied",
  bad: "not_met failed blocked refuse refused halted critical major broken error errored problem",
  warn: "partial minor withheld could_not_determine unconfirmed validating awaiting_approval waiting_for_person paused not_done disputed warning",
  busy: "queued running building implemented approved pending sending taken open",
};

function toneOf(value: string): Tone {
  const found = Object.entries(toneWords).find(([, words]) => words.split(" ").includes(value));
  return (found?.[0] as Tone | undefined) ?? "plain";
}

export function Badge({ tone = "plain", children }: PropsWithChildren<{ tone?: Tone }>) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A state of anything, in the colour that the word has everywhere. */
export function Status({ of }: { of: string }) {
  return <Badge tone={toneOf(of)}>{sentence(stateInWords(of))}</Badge>;
}

export function Note({ tone = "plain", children }: PropsWithChildren<{ tone?: Tone }>) {
  return <div class={`note ${tone}`}>{children}</div>;
}

/** One of Assay's own words, linked to its meaning. */
export function Term({ of, children }: PropsWithChildren<{ of: TermName }>) {
  return (
    <a class="term" href={`/glossary#${of.replaceAll(" ", "-")}`} title={glossary[of]}>
      {children ?? of}
    </a>
  );
}

export function Time({ at }: { at: string | null | undefined }) {
  if (!at) return <span class="muted">Never</span>;
  return (
    <time datetime={at} title={exactTime(at)}>
      {relativeTime(at, useDrawing().context.now)}
    </time>
  );
}

export function Hash({ of, length = 7 }: { of: string; length?: number }) {
  return <code title={of}>{of.slice(0, length)}</code>;
}

/** An address that someone else gave. Any but a web address stays text. */
export function Outside({ href, children }: PropsWithChildren<{ href: string | null }>) {
  if (!href || !/^https?:\/\//i.test(href)) return <span>{children ?? href}</span>;
  return (
    <a href={href} rel="noreferrer nofollow">
      {children ?? href}
    </a>
  );
}

interface PanelProps {
  title?: Child;
  aside?: Child;
  /** The content reaches the edges, as a table's rows do. */
  flush?: boolean;
  narrow?: boolean;
}

export function Panel({ title, aside, flush, narrow, children }: PropsWithChildren<PanelProps>) {
  return (
    <section class={narrow ? "panel narrow" : "panel"}>
      {title && (
        <div class="spread head">
          <h2>{title}</h2>
          {aside && <div class="row muted">{aside}</div>}
        </div>
      )}
      {flush ? children : <div class="stack tight padded">{children}</div>}
    </section>
  );
}

export function Empty({ title, children }: PropsWithChildren<{ title: string }>) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Labelled values. One that is absent is left out. */
export function Facts({ of }: { of: [label: Child, value: Child][] }) {
  const present = of.filter(([, value]) => value || value === 0);
  return (
    <dl class="facts">
      {present.map(([label, value]) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Short facts in a line, with dots between them. */
export function Meta({ of }: { of: Child[] }) {
  return <span class="meta">{of.map((fact) => (fact ? <span>{fact}</span> : null))}</span>;
}

export function Copyable({ text }: { text: string }) {
  return (
    <div class="copyable">
      <code>{text}</code>
      <button type="button" class="small scripted" data-copy>
        Copy
      </button>
    </div>
  );
}

export function Fold(props: PropsWithChildren<{ summary: Child; open?: boolean }>) {
  return (
    <details class="fold" open={props.open}>
      <summary>{props.summary}</summary>
      <div class="stack tight">{props.children}</div>
    </details>
  );
}

/** A main column and a narrow one, which stack on a small screen. */
export function Split({
  side,
  pinned,
  children,
}: PropsWithChildren<{ side: Child; pinned?: boolean }>) {
  return (
    <div class="split">
      <div class="stack">{children}</div>
      <div class={pinned ? "stack pinned" : "stack"}>{side}</div>
    </div>
  );
}

/** Marks a page whose subject is still moving, for the script to keep it fresh. */
export function Live({ when = true }: { when?: boolean }) {
  return when ? <span data-live hidden /> : null;
}

export function Stats({ of }: { of: { label: Child; value: Child; href?: string }[] }) {
  return (
    <div class="stats">
      {of.map(({ label, value, href }) => {
        const content = [<span>{label}</span>, <strong>{value}</strong>];
        return href ? (
          <a class="panel" href={href}>
            {content}
          </a>
        ) : (
          <div class="panel">{content}</div>
        );
      })}
    </div>
  );
}
