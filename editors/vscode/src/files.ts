// The files that the server is told about, and the one that a command means.

import * as path from "node:path";

import * as vscode from "vscode";

export const SQL_FILES = [
  ...["sql", "postgres", "pgsql", "mysql", "sqlite"].map((language) => ({ scheme: "file", language })),
  { scheme: "file", pattern: "**/*.{sql,psql,pgsql,mysql,ddl}" },
];

/** These are served wherever they lie. */
export const OWN_FILES = [...SQL_FILES, { scheme: "file", pattern: "**/forewarn.toml" }];

/** What the code index reads, which includes an ORM's migrations. */
export const INDEXED_FILES = [
  "**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx,py,pyi,go,rs,rb,rake,java,prisma,gemspec}",
  "**/{package.json,pyproject.toml,go.mod,Cargo.toml,Gemfile,pom.xml,build.gradle,build.gradle.kts}",
  "**/*.versions.toml",
  "**/*requirements*.txt",
  "**/requirements/*.txt",
].map((pattern) => ({ scheme: "file", pattern }));

/** A Django app may be named `vendor`. */
const DEPENDENCIES = /\/(node_modules|bower_components|(site|dist)-packages|\.venv|vendor(?!\/migrations\/))\//;

export function matches(selector: vscode.DocumentSelector, document: vscode.TextDocument): boolean {
  return vscode.languages.match(selector, document) > 0;
}

/** In a workspace folder, and no dependency. */
export function isInProject({ uri }: vscode.TextDocument): boolean {
  const folder = uri.scheme === "file" ? vscode.workspace.getWorkspaceFolder(uri) : undefined;
  return folder !== undefined && !DEPENDENCIES.test(`/${path.posix.relative(folder.uri.path, uri.path)}`);
}

/** Whatever the linters. */
export function isServed(document: vscode.TextDocument): boolean {
  return matches(OWN_FILES, document) || (matches(INDEXED_FILES, document) && isInProject(document));
}

/** The current file's, the only one, or the user's choice. Nothing if they dismiss the question. */
export async function chooseFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    throw new Error("Open the project's folder first.");
  }
  const file = currentDocument()?.uri;
  return (
    (file && vscode.workspace.getWorkspaceFolder(file)) ??
    (folders.length === 1 ? folders[0] : vscode.window.showWorkspaceFolderPick())
  );
}

/** While a report has the focus, the file beside it. */
export function currentDocument(): vscode.TextDocument | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const editors = [activeTextEditor, ...visibleTextEditors];
  return editors.find((editor) => editor?.document.uri.scheme === "file")?.document;
}
