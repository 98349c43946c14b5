import { pytest } from "./pytest/pytest.ts";
import type { TestTool } from "./tool.ts";

/** Where two of one language claim a folder, the first has it. */
export const testTools: TestTool[] = [pytest];
