// What a user does in a VS Code window. Every action waits for its visible result, never for a time.

import { mkdirSync } from "node:fs";
import * as path from "node:path";

import { type Browser, chromium, errors, type FrameLocator, type Locator, type Page } from "playwright-core";

import { type CodeServer, env, type Options, PATIENCE_MS, startCodeServer } from "./code-server.ts";

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** How long one try of a gesture may take before it is made again. */
const TRY = { timeout: 5000 };

export class Workbench {
  readonly page: Page;

  private constructor(page: Page) {
    this.page = page;
  }

  /** Opens a folder or a .code-workspace file in a new VS Code, and ends that afterwards. */
  static async with(target: string, options: Options, use: (code: Workbench) => Promise<void>): Promise<void> {
    const server = await startCodeServer(options);
    let browser: Browser | undefined;
    try {
      browser = await chromium.launch({ executablePath: env("CHROMIUM"), args: OFFLINE });
      const code = new Workbench(await browser.newPage({ viewport: { width: 1400, height: 850 } }));
      await code.load(server, target);
      await use(code);
    } finally {
      await browser?.close();
      await server.stop();
    }
  }

  /** Runs one step of a test, and keeps a picture of how it ended. */
  async step(name: string, run: () => Promise<void>): Promise<void> {
    const folder = path.join(import.meta.dirname, "../../../target/e2e");
    mkdirSync(folder, { recursive: true });
    try {
      await run();
      console.log(`ok: ${name}`);
    } finally {
      await this.page.screenshot({ path: path.join(folder, `${name.replace(/\W+/g, "-")}.png`) });
    }
  }

  async see(selector: string, text: string | RegExp): Promise<Locator> {
    const found = this.visible(selector, text);
    await found.waitFor();
    return found;
  }

  async seeInReport(text: string): Promise<void> {
    await this.webview().getByText(text).first().waitFor();
  }

  webview(): FrameLocator {
    return this.page.frameLocator("iframe.webview:visible").frameLocator("#active-frame");
  }

  /** Clicks the button of a notification that has this text. */
  async respond(notice: string | RegExp, button: string): Promise<void> {
    await this.visible(".notification-list-item", notice).getByRole("button", { name: button }).click();
  }

  /** Opens the completion list at the cursor, and gives the wanted row. */
  async suggestion(label: string): Promise<Locator> {
    const row = this.visible(".suggest-widget .monaco-list-row", label);
    await this.insist(async () => {
      await this.page.keyboard.press("Control+Space");
      await row.waitFor(TRY);
    });
    return row;
  }

  async closeReport(tab = "Preview"): Promise<void> {
    await this.visible(".tab", tab).click({ button: "middle" });
    await this.page.locator("iframe.webview").waitFor({ state: "detached" });
  }

  async open(file: string): Promise<void> {
    await this.quickOpen(file, file);
    await this.see(".tab.active", file);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${file}"]`).waitFor();
  }

  async command(title: string): Promise<void> {
    // One title may be the start of another.
    await this.quickOpen(`>${title}`, new RegExp(`${title.replace(/[()]/g, "\\$&")}(?! \\w)`));
  }

  /** Answers the text prompt that has this title. */
  async answer(title: string, text: string): Promise<void> {
    await this.see(".quick-input-title", title);
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async pick(title: string | RegExp, entry: string): Promise<void> {
    await this.see(".quick-input-title", title);
    await this.visible(".quick-input-list .monaco-list-row", entry).click();
  }

  async hover(word: string, wanted: string): Promise<void> {
    await this.insist(async () => {
      const box = await this.visible(".view-line span span", word).boundingBox(TRY);
      if (box) {
        await this.page.mouse.move(0, 0);
        await this.page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 2 });
        await this.page.mouse.move(box.x + box.width / 2 + 1, box.y + box.height / 2);
      }
      await this.visible(".monaco-hover", wanted).waitFor(TRY);
    });
  }

  /** Picks from the Ctrl+. menu at the cursor. */
  async codeAction(title: string | RegExp): Promise<void> {
    await this.insist(async () => {
      await this.page.keyboard.press("Control+.");
      const row = this.visible(".action-widget .monaco-list-row.action", title);
      // The menu ignores the pointer until it has moved.
      await row.hover({ ...TRY, force: true });
      await row.click(TRY);
    });
  }

  private async load(server: CodeServer, target: string): Promise<void> {
    this.page.setDefaultTimeout(PATIENCE_MS);
    const kind = target.endsWith(".code-workspace") ? "workspace" : "folder";
    await this.page.goto(`${server.url}/?${kind}=${encodeURIComponent(target)}`);
    await this.see(".explorer-folders-view .monaco-list-row", /./);
  }

  private visible(selector: string, hasText: string | RegExp): Locator {
    return this.page.locator(selector).filter({ hasText, visible: true }).first();
  }

  private async quickOpen(query: string, row: string | RegExp): Promise<void> {
    await this.insist(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, TRY);
      await this.visible(".quick-input-list .monaco-list-row", row).waitFor(TRY);
    });
    await this.visible(".quick-input-list .monaco-list-row", row).click();
  }

  /** A window that is still loading drops keys and pointer moves, so a gesture is made until it shows. */
  private async insist(gesture: () => Promise<void>): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      try {
        await gesture();
        return;
      } catch (error) {
        if (!(error instanceof errors.TimeoutError) || Date.now() > deadline) {
          throw error;
        }
        await this.page.keyboard.press("Escape");
      }
    }
  }
}
