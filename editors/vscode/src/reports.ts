// Shows reports from memory: nothing is written to disk.

import * as vscode from "vscode";

import { type Report, withoutLinks } from "./server";

export const REPORT_SCHEME = "forewarn-report";

export class Reports implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  provideTextDocumentContent(uri: vscode.Uri): string {
    // A preview outlives its text when the window is reloaded.
    return this.texts.get(uri.path) ?? "Run the Forewarn command again to see this report.";
  }

  /** A report replaces the last one with the same title. */
  async show(title: string, markdown: string): Promise<void> {
    const uri = this.store(`${title}.md`, markdown);
    // Beside the code, but not beside an earlier report or an empty window.
    const command = vscode.window.activeTextEditor ? "markdown.showPreviewToSide" : "markdown.showPreview";
    await vscode.commands.executeCommand(command, uri);
  }

  /** Changes a report where it is shown, without moving the focus. */
  update(title: string, markdown: string): void {
    this.store(`${title}.md`, markdown);
  }

  /** In a read-only editor, whose language follows from the name. */
  async showText(name: string, text: string): Promise<void> {
    const isOnFile = vscode.window.activeTextEditor?.document.uri.scheme === "file";
    const viewColumn = isOnFile ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    await vscode.window.showTextDocument(this.store(name, text), { viewColumn });
  }

  /** Says what was done, and shows the report only if asked: it would take the focus from a new file. */
  announce(title: string, report: Report): void {
    void vscode.window
      .showInformationMessage(withoutLinks(report.message ?? report.markdown), "Show Report")
      .then((wanted) => wanted && this.show(title, report.markdown));
  }

  private store(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: REPORT_SCHEME, path: `/${name}` });
    this.texts.set(uri.path, text);
    this.changed.fire(uri);
    return uri;
  }
}
