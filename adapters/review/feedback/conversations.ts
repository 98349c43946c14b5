import { and, desc, eq, isNull } from "drizzle-orm";
import { iso, type Page, type PageQuery } from "../../../core/platform/api/shapes.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { shorten } from "../../../core/platform/wording.ts";
import type { TurnView } from "../../../core/review/feedback/conversation.ts";
import { stateOf } from "../../../core/review/feedback/feedback.ts";
import { modeOf } from "../../../core/review/feedback/policy.ts";
import { placeName } from "../../../core/review/feedback/wording.ts";
import { among, type Database, readPage, type Stores } from "../../platform/database.ts";
import { items } from "../../platform/tables.ts";
import { projects } from "../../workspaces/tables.ts";
import { reviews } from "../examine/tables.ts";
import { accountsOf, concerning } from "./developers.ts";
import { loadPolicies } from "./policy.ts";
import { practicePage } from "./standing.ts";
import {
  type ConversationRow,
  conversations,
  conversationTurns,
  feedback,
  type TurnRow,
} from "./tables.ts";

const piecesShown = 20;
const textCharacters = 800;

export interface LoadableRepository {
  projectId: string;
  slug: string;
  /** The commits of this person's own work that their feedback names. */
  commits: string[];
}

export interface PersonalContext {
  /** By file name. */
  documents: Record<string, unknown>;
  repositories: LoadableRepository[];
}

async function ownFeedback(db: Database, workspaceId: string, memberId: string) {
  const accounts = await accountsOf(db, memberId);
  const rows = await db
    .select({
      piece: feedback,
      work: { kind: items.kind, title: items.title },
      project: projects.slug,
      version: reviews.version,
    })
    .from(feedback)
    .innerJoin(items, eq(items.id, feedback.itemId))
    .innerJoin(projects, eq(projects.id, feedback.projectId))
    .leftJoin(reviews, eq(reviews.id, feedback.reviewId))
    .where(
      and(
        eq(feedback.workspaceId, workspaceId),
        concerning(feedback, accounts),
        among(feedback.destination, ["on_work", "practice_page"]),
        eq(feedback.status, "delivered"),
        isNull(feedback.retractedAt),
      ),
    )
    .orderBy(desc(feedback.id))
    .limit(piecesShown);

  const policyOf = await loadPolicies(
    db,
    workspaceId,
    rows.map(({ piece }) => piece.projectId),
  );
  return rows.flatMap(({ version, ...row }) => {
    const { projectId, practice } = row.piece;
    const policy = policyOf(projectId);
    if (modeOf(policy, practice) === "off") return [];
    const commit = row.work.kind === "pull_request" ? version : null;
    return [{ ...row, commit, facts: policy.practices.get(practice) }];
  });
}

/** All that a conversation may read of the workspace: one member's own standing and feedback. */
export async function personalContext(
  stores: Stores,
  workspaceId: string,
  memberId: string,
): Promise<PersonalContext> {
  const [page, said] = await Promise.all([
    practicePage(stores, workspaceId, memberId),
    ownFeedback(stores.db, workspaceId, memberId),
  ]);

  const repositories = Array.from(
    Map.groupBy(said, ({ project }) => project),
    ([slug, rows]) => ({
      slug,
      projectId: rows[0]?.piece.projectId ?? "",
      commits: rows.flatMap(({ commit }) => commit ?? []),
    }),
  );
  const practices = said.map(({ piece, facts }) => [
    piece.practice,
    { title: facts?.title, guidance: shorten(facts?.guidance ?? "", textCharacters) },
  ]);

  const documents = {
    "developer.json": { logins: page.accounts },
    "standing.json": page.practices.map(({ practice, standing, trend, history, nextStep }) => ({
      practice,
      standing,
      trend,
      items: history.length,
      nextStep: nextStep?.text,
    })),
    "feedback.json": said.map(({ piece, work, project, commit }) => ({
      project,
      work: mask(work.title ?? ""),
      commit,
      practice: piece.practice,
      destination: piece.destination,
      headline: piece.headline,
      ...(piece.location && { place: placeName(piece.location) }),
      ...(piece.destination === "on_work" && { state: stateOf(piece) }),
      text: shorten(piece.text, textCharacters),
    })),
    "practices.json": Object.fromEntries(practices),
    "repositories.json": repositories.map(({ slug }) => slug),
  };
  return { documents, repositories };
}

export function findTurn(
  db: Database,
  conversationId: string,
  id: string,
): Promise<TurnRow | undefined> {
  return db
    .select()
    .from(conversationTurns)
    .where(and(eq(conversationTurns.id, id), eq(conversationTurns.conversationId, conversationId)))
    .get();
}

export function viewTurn({ workspaceId: _workspaceId, ...turn }: TurnRow): TurnView {
  return { ...turn, createdAt: iso(turn.createdAt), endedAt: iso(turn.endedAt) };
}

export function pageOfConversations(
  db: Database,
  memberId: string,
  query: PageQuery,
): Promise<Page<ConversationRow>> {
  const where = eq(conversations.memberId, memberId);
  return readPage(db, conversations, { where, by: ["id"] }, query);
}

export function pageOfTurns(
  db: Database,
  conversationId: string,
  query: PageQuery,
): Promise<Page<TurnRow>> {
  const where = eq(conversationTurns.conversationId, conversationId);
  return readPage(db, conversationTurns, { where, by: ["id"], oldestFirst: true }, query);
}
