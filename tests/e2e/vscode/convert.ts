// Convert to Playwright, from the menu of code actions.

import * as path from "node:path";

import { write } from "./code-server.ts";
import type { Workbench } from "./workbench.ts";

export async function convertToPlaywright(code: Workbench, project: string): Promise<void> {
  await code.step("Convert to Playwright", async () => {
    write(path.join(project, "login.cy.ts"), "it('logs in', () => {\n  cy.visit('/');\n  cy.login();\n});\n");
    await code.open("login.cy.ts");
    await code.codeAction("Convert to Playwright");
    await code.see(".tab.active", "login.spec.ts");
    await code.see(".view-line", /await\spage\.goto/);
    await code.see(".notification-list-item", "1 marked line");
  });
}
