// Whether the server is worth asking about a file's linters.

import { readdir } from "node:fs/promises";
import * as path from "node:path";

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
