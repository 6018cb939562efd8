// The reports on a whole project, with links that the Markdown preview can open.

import * as path from "node:path";

import * as vscode from "vscode";

import { chooseFolder } from "./files";
import type { Reports } from "./reports";
import { type Server, withoutLinks } from "./server";

interface SavedRun {
  id: string;
  finished: boolean;
  problem: string | null;
}

/** Gives a command's arguments, or nothing if the user backed out. */
type Ask = (folder: string) => Promise<object | undefined>;

export class Surveys {
  constructor(
    private readonly server: Server,
    private readonly reports: Reports,
  ) {}

  review(): Promise<void> {
    return this.show("Review", "Reviewing", () =>
      askRequirement({
        title: "Review",
        prompt: "Name a change to preview, or leave this empty to review what you have changed.",
        placeHolder: "drop users.email",
      }),
    );
  }

  discover(): Promise<void> {
    return this.show("Discover", "Discovering");
  }

  optimize(): Promise<void> {
    return this.show("Optimize", "Looking for improvements");
  }

  plan(): Promise<void> {
    return this.show("Plan", "Planning", () =>
      askRequirement({
        title: "Plan",
        prompt: "What is to change?",
        placeHolder: "let customers cancel an order",
        validateInput: (text) => (text.trim() ? undefined : "Describe the change."),
      }),
    );
  }

  resume(): Promise<void> {
    return this.show("Resume", "Resuming", (folder) => this.pickRun(folder));
  }

  async clearCache(): Promise<void> {
    const folder = await chooseFolder();
    const report = folder && (await this.server.run("cache", { folder: folder.uri.fsPath, action: "clear" }));
    if (report) {
      void vscode.window.showInformationMessage(withoutLinks(report.message ?? report.markdown));
    }
  }

  private async pickRun(folder: string): Promise<object | undefined> {
    const listing = (await this.server.run("resume", { folder }))?.data as { runs: SavedRun[] } | undefined;
    const runs = listing?.runs.filter(({ problem }) => !problem) ?? [];
    if (runs.length === 0) {
      void vscode.window.showInformationMessage("There is no run to resume.");
      return undefined;
    }
    const items = runs.map(({ id, finished }) => ({ label: id, description: finished ? "finished" : "interrupted" }));
    const picked = await vscode.window.showQuickPick(items, { title: "Resume which run?", ignoreFocusOut: true });
    return picked && { id: picked.label };
  }

  /** The title, in lower case, is the server's command. */
  private async show(title: string, task: string, ask: Ask = () => Promise.resolve({})): Promise<void> {
    const folder = await chooseFolder();
    const first = vscode.workspace.workspaceFolders?.[0];
    const args = folder && (await ask(folder.uri.fsPath));
    if (!folder || !first || !args) {
      return;
    }
    const report = await this.server.run(title.toLowerCase(), { folder: folder.uri.fsPath, ...args }, task);
    if (report) {
      await this.reports.show(title, rebased(report.markdown, path.posix.relative(first.uri.path, folder.uri.path)));
    }
  }
}

async function askRequirement(box: vscode.InputBoxOptions): Promise<object | undefined> {
  const requirement = await vscode.window.showInputBox({ ...box, ignoreFocusOut: true });
  return requirement === undefined ? undefined : { requirement };
}

/** The preview refuses `file:` links, but it looks for `/a` in the first workspace folder. */
function rebased(markdown: string, folder: string): string {
  const encoded = (name: string): string => encodeURIComponent(name).replaceAll("(", "%28").replaceAll(")", "%29");
  const base = ["", ...folder.split("/").filter(Boolean).map(encoded), ""].join("/");
  return markdown.replace(/`\]\((?=[^\s()]+\))/g, (start) => start + base);
}
