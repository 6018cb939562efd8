// Whether a folder may have a gate. If not, no server is started to ask.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";

const GATE_TABLE = /^[ \t]*\[*[ \t]*["']?gate["' \t]*[\].=]/m;

/** The store, and a novahiz catalog. */
const SIGNS = [".forewarn/store.db", ".novahiz", "catalog/rules.json"];

export async function mayHaveGate(dir: string): Promise<boolean> {
  const config = await readFile(path.join(dir, "forewarn.toml"), "utf8").catch(() => "");
  if (GATE_TABLE.test(config) || SIGNS.some((name) => existsSync(path.join(dir, name)))) {
    return true;
  }
  const parent = path.dirname(dir);
  return parent === dir || existsSync(path.join(dir, ".git")) ? userHasCatalog() : mayHaveGate(parent);
}

function userHasCatalog(): boolean {
  const usual = (name: string): string => path.join(homedir(), ".config", name);
  const homes = [process.env.NOVAHIZ_HOME ?? usual("novahiz"), usual("skillenforce")];
  return homes.some((home) => existsSync(path.join(home, "catalog/rules.json")));
}
