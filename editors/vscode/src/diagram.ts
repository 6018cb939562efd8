// Draws a schema with the Mermaid that the package holds, since the Markdown preview may have none.

import * as vscode from "vscode";

import type { Reports } from "./reports";
import type { Report } from "./server";

export interface Schema extends Report {
  sql: string;
  mermaid: string;
  data: { question?: unknown; tables: unknown[]; dir: string; at: string | null; summary: string; notes: string[] };
}

export class Diagram implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private schema: Schema | undefined;

  constructor(
    private readonly home: vscode.Uri,
    private readonly reports: Reports,
  ) {}

  show(schema: Schema): void {
    this.schema = schema;
    this.panel ??= this.createPanel();
    this.panel.webview.html = this.page(this.panel.webview, schema);
    this.panel.reveal();
  }

  showSql(schema: Schema): Promise<void> {
    const comments = [caption(schema), ...schema.data.notes].map((text) => `-- ${text.replace(/[\r\n]/g, " ")}\n`);
    return this.reports.showText("Schema.sql", `${comments.join("")}\n${schema.sql}`);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const column = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [this.home] };
    const panel = vscode.window.createWebviewPanel("forewarn.diagram", "Schema", column, options);
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage(async (wanted: unknown) => {
      if (this.schema && wanted === "sql") {
        await this.showSql(this.schema);
      } else if (this.schema && wanted === "copy") {
        await vscode.env.clipboard.writeText(this.schema.mermaid);
        vscode.window.setStatusBarMessage("Copied the diagram's Mermaid text.", 5000);
      }
    });
    return panel;
  }

  private page(webview: vscode.Webview, schema: Schema): string {
    const file = (name: string): string =>
      escape(webview.asWebviewUri(vscode.Uri.joinPath(this.home, name)).toString());
    const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource} 'unsafe-inline'`;
    const canvas =
      schema.data.tables.length > 0
        ? `<main data-source="${escape(schema.mermaid)}">Drawing…</main>`
        : "<main>There are no tables at this point.</main>";
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${file("media/diagram.css")}">
        </head>
        <body>
          <header>
            <span>${escape(caption(schema))}</span>
            <button id="out" aria-label="Zoom out">−</button>
            <button id="in" aria-label="Zoom in">+</button>
            <button id="copy">Copy Mermaid</button>
            <button id="sql">Show SQL</button>
          </header>
          ${schema.data.notes.map((note) => `<p class="note">${escape(note)}</p>`).join("")}
          ${canvas}
          <script src="${file("dist/mermaid/mermaid.tiny.js")}"></script>
          <script src="${file("media/diagram.js")}"></script>
        </body>
      </html>`;
  }
}

function caption({ data }: Schema): string {
  return `${data.at === null ? data.dir : `After ${data.at}`} (${data.summary})`;
}

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (mark) => `&#${String(mark.charCodeAt(0))};`);
}
