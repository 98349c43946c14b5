import { type Child, createContext, useContext } from "hono/jsx";
import type { Refusal } from "../../../core/platform/api/refusal.ts";
import type { Fields } from "../routing/fields.ts";
import type { OpenContext, PageContext } from "../routing/page.ts";

export interface DrawnField {
  label: Child;
  secret?: boolean;
}

export interface Failure {
  form: string;
  id: string;
  fields: Fields;
  refusal: Refusal;
  /** The fields that take back what was typed, by name. Each enters itself as it is drawn. */
  drawn: Map<string, DrawnField>;
}

/** What every part of a page may need to know about the request that it is drawn for. */
export interface Drawing {
  context: OpenContext | PageContext;
  section?: string;
  notice?: string;
  reveal?: Child;
  postsTo?: string;
  failure?: Failure;
}

export const DrawingContext = createContext<Drawing | null>(null);

export function useDrawing(): Drawing {
  const drawing = useContext(DrawingContext);
  if (!drawing) throw new Error("drawn outside a page");
  return drawing;
}

/** For parts that only pages in a workspace use. */
export function usePage(): PageContext {
  return useDrawing().context as PageContext;
}
