// The files that the server is told about because a linter or the gate covers them.

import * as path from "node:path";

import * as vscode from "vscode";
import {
  CodeActionRequest,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  DidSaveTextDocumentNotification,
  type LanguageClient,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";

/** Widens one client's document selector, a file at a time, and only for diagnostics and code actions. */
export class CoveredFiles {
  private readonly added = new Set<string>();

  constructor(private readonly client: LanguageClient) {}

  async addIfCovered({ uri }: vscode.TextDocument): Promise<void> {
    const id = uri.toString();
    if (this.added.has(id)) {
      return;
    }
    const { client } = this;
    // A request fails while the server restarts, and every open file is then asked about again.
    const isCovered = await this.isCovered(id).catch(() => false);
    if (!isCovered || this.added.has(id) || !client.isRunning()) {
      return;
    }
    this.added.add(id);
    const pattern = uri.fsPath.replaceAll(path.sep, "/").replace(/[[\]{}*,\\]/g, "?");
    const registerOptions = { documentSelector: [{ scheme: "file", pattern }] };
    const syncKind = TextDocumentSyncKind.Incremental;
    const { codeActionProvider } = client.initializeResult?.capabilities ?? {};
    const actions = typeof codeActionProvider === "object" ? codeActionProvider : {};
    client.getFeature(DidOpenTextDocumentNotification.method).register({ id, registerOptions });
    client
      .getFeature(DidChangeTextDocumentNotification.method)
      .register({ id, registerOptions: { ...registerOptions, syncKind } });
    client.getFeature(DidSaveTextDocumentNotification.method).register({ id, registerOptions });
    client.getFeature(DidCloseTextDocumentNotification.method).register({ id, registerOptions });
    client.getFeature(CodeActionRequest.method).register({ id, registerOptions: { ...actions, ...registerOptions } });
  }

  private async isCovered(uri: string): Promise<boolean> {
    const linters = vscode.workspace.isTrusted
      ? await this.client.sendRequest<string[]>("forewarn/linters", { uri })
      : [];
    return linters.length > 0 || this.client.sendRequest<boolean>("forewarn/gated", { uri });
  }
}
