// The files that the server is told about because a linter covers them.

import { readdir } from "node:fs/promises";
import * as path from "node:path";

import type * as vscode from "vscode";
import {
  CodeActionRequest,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  DidSaveTextDocumentNotification,
  type LanguageClient,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";

/** With none of these above a file, no server is started to ask about it. */
const SIGNS = [
  /^(forewarn\.toml|go\.mod|Cargo\.toml|package\.json|tsconfig.*\.json)$|eslint|prettier/,
  /^(pyproject\.toml|setup\.(cfg|py)|manage\.py|tox\.ini|Pipfile|\.flake8|\.pre-commit-config\.ya?ml)$/,
  /requirements|ruff\.toml$|mypy\.ini$/,
];

export async function mayHaveLinters(file: string): Promise<boolean> {
  const dir = path.dirname(file);
  if (dir === file) {
    return false;
  }
  const names = await readdir(dir).catch((): string[] => []);
  return (
    names.some((name) => SIGNS.some((sign) => sign.test(name))) || (!names.includes(".git") && mayHaveLinters(dir))
  );
}

/** Widens one client's document selector, a file at a time, and only for what linting needs. */
export class LintedFiles {
  private readonly added = new Set<string>();

  constructor(private readonly client: LanguageClient) {}

  async addIfCovered({ uri }: vscode.TextDocument): Promise<void> {
    const id = uri.toString();
    if (this.added.has(id)) {
      return;
    }
    const { client } = this;
    // A request fails while the server restarts, and every open file is then asked about again.
    const names = await client.sendRequest<string[]>("forewarn/linters", { uri: id }).catch(() => []);
    if (names.length === 0 || this.added.has(id) || !client.isRunning()) {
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
}
