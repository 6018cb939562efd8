// In code, the server is a guest beside the language's own: it keeps out of dependencies, and holds nothing up.

import { setTimeout } from "node:timers/promises";

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

import { INDEXED_FILES, isServed, matches, OWN_FILES } from "./files";

/** VS Code lists no references until every provider has answered, and ours may be waiting for its index. */
const PATIENCE_MS = 1500;

export function asGuest(isMigration: (document: vscode.TextDocument) => Promise<boolean>): Middleware {
  // A selector cannot leave out a folder. The choice holds until the file is closed.
  const foreign = new WeakSet<vscode.TextDocument>();
  const isForeign = (document: vscode.TextDocument): boolean => foreign.has(document);
  const isOwn = async (document: vscode.TextDocument): Promise<boolean> =>
    matches(OWN_FILES, document) || isMigration(document);
  const tell = async (document: vscode.TextDocument, send: () => Promise<void>): Promise<void> =>
    isForeign(document) ? undefined : send();
  return {
    didOpen: (document, next) => {
      if (matches(INDEXED_FILES, document) && !isServed(document)) {
        foreign.add(document);
      }
      return tell(document, () => next(document));
    },
    didChange: (change, next) => tell(change.document, () => next(change)),
    didSave: (document, next) => tell(document, () => next(document)),
    didClose: (document, next) => tell(document, () => next(document)),
    provideHover: (document, at, token, next) => (isForeign(document) ? null : next(document, at, token)),
    provideDefinition: (document, at, token, next) => (isForeign(document) ? null : next(document, at, token)),
    provideInlayHints: (document, range, token, next) => (isForeign(document) ? null : next(document, range, token)),
    provideCompletionItem: (document, at, context, token, next) =>
      isForeign(document) ? null : next(document, at, context, token),
    provideReferences: async (document, at, options, token, next) => {
      if (isForeign(document)) {
        return null;
      }
      const found = Promise.resolve(next(document, at, options, token));
      const late = setTimeout(PATIENCE_MS).then(async () => ((await isOwn(document)) ? found : null));
      return Promise.race([found, late]);
    },
    provideCodeActions: (document, range, context, token, next) =>
      isForeign(document) ? null : next(document, range, context, token),
  };
}
