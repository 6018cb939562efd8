// Fills dist/ with what the package holds besides media/.
import { cpSync } from "node:fs";

import { build } from "esbuild";

await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
for (const file of ["dist/mermaid.tiny.js", "LICENSE", "THIRD_PARTY_NOTICES"]) {
  cpSync(`node_modules/@mermaid-js/tiny/${file}`, `dist/mermaid/${file.replace("dist/", "")}`);
}
cpSync("../../docs/operations.schema.json", "dist/operations.schema.json");
