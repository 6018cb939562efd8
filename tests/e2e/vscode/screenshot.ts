// Takes the README's picture, and saves it at the path given as the argument.

import { copyExample } from "./code-server.ts";
import { Workbench } from "./workbench.ts";

const settings = {
  "workbench.colorTheme": "Dark Modern",
  "workbench.activityBar.location": "hidden",
  "editor.minimap.enabled": false,
  "editor.hover.above": false,
  "editor.lightbulb.enabled": "off",
  "breadcrumbs.enabled": false,
};

await Workbench.with(copyExample("shop"), { trustAll: true, installed: true, settings }, async (code) => {
  await code.open("0004_wider_ids.up.sql");
  await code.command("View: Toggle Primary Side Bar Visibility");
  const size = { width: 980, height: 420 };
  await code.page.setViewportSize(size);
  await code.see(".statusbar-item", "PostgreSQL");
  // VS Code's own label for all SQL is "MS SQL", which would mislead here.
  await (await code.see(".statusbar-item", "MS SQL")).click({ button: "right" });
  await (await code.see(".monaco-menu .action-item", "Hide 'Editor Language'")).click({ delay: 300 });
  // The uses come once the code is indexed, which is after the finding.
  await code.hover("bigint", "orders.py:8");
  await code.see(".monaco-hover", "table-rewrite");
  const top = (await code.page.locator(".part.editor").boundingBox())?.y ?? 0;
  const clip = { x: 0, y: top, width: size.width, height: size.height - top };
  await code.page.screenshot({ path: process.argv[2], clip, animations: "disabled" });
});
