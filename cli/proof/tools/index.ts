import { cargo } from "./compiled/cargo.ts";
import { goTest } from "./compiled/go.ts";
import { maven } from "./compiled/maven.ts";
import { nodeTools } from "./node/tools.ts";
import { pytest } from "./pytest/pytest.ts";
import type { TestTool } from "./tool.ts";

/** Where two of one language claim a folder, the first has it. */
export const testTools: TestTool[] = [...nodeTools, pytest, goTest, cargo, maven];
