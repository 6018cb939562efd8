// Review, with links that the Markdown preview can open.

import * as path from "node:path";

import * as vscode from "vscode";

import { chooseFolder } from "./files";
import type { Reports } from "./reports";
import type { Server } from "./server";

export async function review(server: Server, reports: Reports): Promise<void> {
  const folder = await chooseFolder();
  const first = vscode.workspace.workspaceFolders?.[0];
  const requirement =
    folder &&
    (await vscode.window.showInputBox({
      title: "Review",
      prompt: "Name a change to preview, or leave this empty to review what you have changed.",
      placeHolder: "drop users.email",
      ignoreFocusOut: true,
    }));
  if (!folder || !first || requirement === undefined) {
    return;
  }
  const report = await server.run("review", { folder: folder.uri.fsPath, requirement }, "Reviewing");
  if (report) {
    await reports.show("Review", rebased(report.markdown, path.posix.relative(first.uri.path, folder.uri.path)));
  }
}

/** The preview refuses `file:` links, but it looks for `/a` in the first workspace folder. */
function rebased(markdown: string, folder: string): string {
  const encoded = (name: string): string => encodeURIComponent(name).replaceAll("(", "%28").replaceAll(")", "%29");
  const base = ["", ...folder.split("/").filter(Boolean).map(encoded), ""].join("/");
  return markdown.replace(/`\]\((?=[^\s()]+\))/g, (start) => start + base);
}
