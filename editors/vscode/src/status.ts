// The status bar item: how the current file is read, or that the server is down.

import * as vscode from "vscode";

import { matches, SQL_FILES } from "./files";
import type { Server, Status } from "./server";

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100);
  private latest = 0;

  constructor(private readonly server: Server) {
    this.item.name = "Forewarn";
  }

  async update(): Promise<void> {
    const turn = ++this.latest;
    const document = vscode.window.activeTextEditor?.document;
    const wanted = vscode.workspace.getConfiguration("forewarn").get<boolean>("showStatus");
    if (!wanted || !document) {
      this.item.hide();
    } else if (this.server.problem !== undefined && matches(SQL_FILES, document)) {
      this.show("$(warning) Forewarn is off", this.server.problem, "forewarn.editor.restart");
    } else {
      // A request fails while the server restarts, and another update follows.
      const status = await this.server.status(document).catch(() => null);
      if (turn === this.latest) {
        this.showStatus(status);
      }
    }
  }

  dispose(): void {
    this.item.dispose();
  }

  private showStatus(status: Status | null): void {
    if (status) {
      const command = status.dir === null ? undefined : "forewarn.editor.explain";
      this.show(`$(database) ${status.label}`, tooltip(status), command);
    } else {
      this.item.hide();
    }
  }

  private show(text: string, tooltip: string, command: string | undefined): void {
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.command = command;
    this.item.show();
  }
}

function tooltip({ dir, dialect, versionAssumed }: Status): string {
  const lines = [
    dir === null
      ? "Forewarn checks only the dialect of this file, which is not a migration."
      : `Forewarn replays the migrations in ${vscode.workspace.asRelativePath(dir)}. Click to explain this one.`,
  ];
  if (dialect === null) {
    lines.push("The dialect is unknown: set dialect in forewarn.toml.");
  } else if (versionAssumed) {
    lines.push("The newest version is assumed: set db-version in forewarn.toml.");
  }
  return lines.join("\n");
}
