// Fills dist/, or the folder that is given, with what the package holds besides media/.
import { cpSync } from "node:fs";
import process from "node:process";

import { build } from "esbuild";

const dist = process.argv[2] ?? "dist";

await build({
  entryPoints: ["src/extension.ts"],
  outfile: `${dist}/extension.js`,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
for (const file of ["dist/mermaid.tiny.js", "LICENSE", "THIRD_PARTY_NOTICES"]) {
  cpSync(`node_modules/@mermaid-js/tiny/${file}`, `${dist}/mermaid/${file.replace("dist/", "")}`);
}
cpSync("../../docs/operations.schema.json", `${dist}/operations.schema.json`);
