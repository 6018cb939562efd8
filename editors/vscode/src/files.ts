// The files that the server is told about, and the one that a command means.

import * as vscode from "vscode";

const CODE = "{py,rb,js,cjs,mjs,ts,cts,mts}";

/** Of a project's code, only what lies or is named as migrations do. The server then decides. */
export const MIGRATION_FILES = [
  ...["sql", "postgres", "pgsql", "mysql", "sqlite"].map((language) => ({ scheme: "file", language })),
  ...[
    "**/*.{sql,psql,pgsql,mysql,ddl}",
    `**/*[mM]igrat*/*.${CODE}`,
    `**/[0-9][0-9][0-9]*[_-]*.${CODE}`,
    "**/versions/**/*.py",
  ].map((pattern) => ({ scheme: "file", pattern })),
];

export const SERVED_FILES = [...MIGRATION_FILES, { scheme: "file", pattern: "**/forewarn.toml" }];

/** While a report has the focus, the file beside it. */
export function currentDocument(): vscode.TextDocument | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const editors = [activeTextEditor, ...visibleTextEditors];
  return editors.find((editor) => editor?.document.uri.scheme === "file")?.document;
}

/** The current file, if it may be a migration. */
export function currentMigration(): string | undefined {
  const document = currentDocument();
  return document && vscode.languages.match(MIGRATION_FILES, document) ? document.uri.fsPath : undefined;
}
