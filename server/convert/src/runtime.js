/** The first deepest match, or the button, link or label around it. Case matters. */
function containing(scope/*: any*/, text/*: any*/, selector/*: string*/ = '')/*: Locator*/ {
  const hasText = textPattern(text);
  if (selector) {
    const inside = scope.locator(selector);
    const all = scope.page ? inside.or(scope.and(scope.page().locator(selector))) : inside;
    return all.filter({ hasText }).first();
  }
  const deepest = scope.getByText(hasText).first();
  const control = 'xpath=ancestor::*[self::button or self::a or self::label][1]';
  return deepest.locator(control).or(deepest).first();
}

function textPattern(text/*: any*/) {
  if (text instanceof RegExp) return text;
  return new RegExp(String(text).replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/\s+/g, '\\s+'));
}

/** Types after what the field holds, or at the caret if it has the focus. */
async function appendText(field/*: Locator*/, text/*: string*/) {
  const type = await focusAtEnd(field);
  if (type === 'file') await field.setInputFiles(text.split('\n'));
  else if (/^(date|time|month|week)/.test(type) && /^\d+[-:]/.test(text)) await field.fill(text);
  else await field.pressSequentially(text);
}

async function focusAtEnd(field/*: Locator*/) {
  const type = await field.evaluate((element/*: any*/) => String(element.type));
  if (type === 'file') return type;
  await expect(field).toBeVisible();
  await expect(field).toBeEnabled();
  await field.evaluate((element/*: any*/) => {
    if (element.matches(':focus')) return;
    element.focus();
    const selection = element.ownerDocument.getSelection();
    if (element.matches(':read-write')) selection.modify('move', 'forward', 'documentboundary');
  });
  return type;
}

/** Every match, once there is one. */
async function allMatches(locator/*: Locator*/) {
  await expect(locator.first()).toBeAttached();
  return locator.all();
}

/** A match that is acted on may stop being one. */
async function forEachMatch(locator/*: Locator*/, act/*: (match: Locator) => Promise<void>*/) {
  const matches = await allMatches(locator);
  for (const [index, match] of matches.entries()) {
    const gone = matches.length - (await locator.count());
    await act(gone > 0 ? locator.nth(Math.max(index - gone, 0)) : match);
  }
}

function withValue(inputs/*: Locator*/, values/*: any*/) {
  const selectors = [values].flat().map((value) => `[value=${JSON.stringify(String(value))}]`);
  return inputs.and(inputs.page().locator(selectors.join(', ')));
}

function withClass(locator/*: Locator*/, names/*: string*/) {
  const selector = names.trim().split(/\s+/).map((name) => `[class~=${JSON.stringify(name)}]`);
  return locator.and(locator.page().locator(selector.join('')));
}

/** A list's values, if it allows several. */
function valueOfField(field/*: Locator*/) {
  return field.evaluate((it/*: any*/) =>
    it.selectedOptions && it.multiple ? [...it.selectedOptions].map((one) => one.value) : it.value,
  );
}

/** By value, text or index. */
function asOptions(wanted/*: any*/) {
  return [wanted].flat().map((it) => (typeof it === 'number' ? { index: it } : it));
}

async function textOfAll(locator/*: Locator*/) {
  return (await locator.allTextContents()).join('');
}

/** Fails if there is no such element. */
async function existing(locator/*: Locator*/, options = {}) {
  await expect(locator).toBeAttached(options);
  return locator;
}

/** As WebDriver reads it: the property if there is one, else the attribute. */
function attributeOf(locator/*: Locator*/, name/*: string*/) {
  return locator.evaluate((element/*: any*/, key/*: string*/) => {
    const value = element[key];
    if (typeof value === 'boolean') return value ? 'true' : null;
    const isPlain = typeof value === 'string' || typeof value === 'number';
    return isPlain ? String(value) : element.getAttribute(key);
  }, name);
}

function visibleText(locator/*: Locator*/) {
  return locator.evaluate((it/*: any*/) =>
    it.checkVisibility() || it.localName === 'option' ? String(it.innerText).trim() : '',
  );
}

/** An option of a closed list cannot be clicked, so it is selected. */
async function clickOrSelect(locator/*: Locator*/) {
  const index = await locator.evaluate((it/*: any*/) => (it.tagName === 'OPTION' ? it.index : -1));
  if (index < 0) await locator.click();
  else await locator.locator('xpath=ancestor::select').selectOption({ index });
}

/** Runs a WebDriver script, whose `arguments` may be elements. */
async function runScript(page/*: Page*/, script/*: any*/, ...values/*: any[]*/)/*: Promise<any>*/ {
  const body = typeof script === 'function' ? `return (${script}).apply(null, arguments)` : script;
  const given = await Promise.all(values.map((it) => (it?.elementHandle ? it.elementHandle() : it)));
  return page.evaluate(([code, list]/*: any*/) => new Function(code)(...list), [body, given]);
}

/** Gives the first truthy result. */
async function waitUntil(condition/*: () => any*/, options = {})/*: Promise<any>*/ {
  let result;
  await expect.poll(async () => (result = await condition()), options).toBeTruthy();
  return result;
}

function onDialog(page/*: any*/, type/*: string*/, listener/*: (dialog: any) => Promise<any>*/) {
  acceptDialogs(page);
  page.dialogListeners.push((dialog/*: any*/) => dialog.type() !== type || listener(dialog));
}

/** As Cypress does, unless a listener answers false. Playwright would dismiss them. */
function acceptDialogs(page/*: any*/) {
  if (!page.dialogListeners) {
    page.dialogListeners = [];
    page.on('dialog', async (dialog/*: any*/) => {
      const answers = await Promise.all(page.dialogListeners.map((it/*: any*/) => it(dialog)));
      await (answers.includes(false) ? dialog.dismiss() : dialog.accept());
    });
  }
}

/** At a side or a corner, such as `topLeft`. */
async function clickAt(locator/*: Locator*/, place/*: string*/) {
  const size = await locator.evaluate((it) => ({ x: it.clientWidth, y: it.clientHeight }));
  const along = (length/*: number*/, start/*: RegExp*/, end/*: RegExp*/) =>
    start.test(place) ? 1 : end.test(place) ? length - 1 : length / 2;
  const position = { x: along(size.x, /left/i, /right/i), y: along(size.y, /top/, /bottom/) };
  await locator.click({ position });
}

/** To a side or a corner, or by pixels or percentages. */
function scrollInside(locator/*: Locator*/, x/*: any*/, y/*: any*/ = 0) {
  if (/^[a-z]/.test(x)) {
    y = /top/.test(x) ? 0 : /bottom/.test(x) ? '100%' : '50%';
    x = /left/i.test(x) ? 0 : /right/i.test(x) ? '100%' : '50%';
  }
  return locator.evaluate((element/*: any*/, to/*: any[]*/) => {
    const box = element.localName === 'html' ? element.ownerDocument.scrollingElement : element;
    const room = [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight];
    const [left, top] = to.map((it, axis) => parseFloat(it) * (/%$/.test(it) ? room[axis] / 100 : 1));
    box.scrollTo({ left, top, behavior: 'instant' });
  }, [x, y]);
}

async function cookieNamed(page/*: Page*/, name/*: string*/)/*: Promise<any>*/ {
  return (await page.context().cookies()).find((cookie) => cookie.name === name) ?? null;
}

async function putCookie(page/*: Page*/, { expiry, ...cookie }/*: any*/) {
  const site = page.url().startsWith('http') ? page.url() : test.info().project.use.baseURL;
  const domain = cookie.domain ?? new URL(String(site)).hostname;
  const expires = expiry instanceof Date ? expiry.getTime() / 1000 : expiry;
  const sameSite = cookie.sameSite?.replace('no_restriction', 'None').replace(/^./, (it/*: string*/) => it.toUpperCase());
  await page.context().addCookies([{ path: '/', ...cookie, domain, expires, sameSite }]);
}

/** Stubs or watches requests from now on. `next` gives each one once, in order. */
async function interceptRequests(page/*: Page*/, method/*: string*/, url/*: any*/, reply/*: any*/ = undefined) {
  const isMeant = (request/*: any*/) =>
    (method === '*' || method.toUpperCase() === request.method()) && urlMatches(url, request.url());
  const seen/*: any[]*/ = [];
  page.on('request', (request) => {
    if (isMeant(request)) seen.push(request);
  });
  if (reply !== undefined) {
    const keys = ['body', 'fixture', 'statusCode', 'headers', 'forceNetworkError', 'delay'];
    const stub = keys.some((key) => key in Object(reply)) ? reply : { body: reply };
    const body = stub.fixture ? await readFixture(stub.fixture) : stub.body;
    const content = typeof body === 'string' || Buffer.isBuffer(body) ? { body } : { json: body };
    await page.route('**/*', async (route) => {
      if (!isMeant(route.request())) return route.fallback();
      if (stub.forceNetworkError) return route.abort();
      await new Promise((resolve) => setTimeout(resolve, stub.delay ?? 0));
      await route.fulfill({ status: stub.statusCode, headers: stub.headers, ...content });
    });
  }
  let taken = 0;
  const next = async (options = {})/*: Promise<any>*/ => {
    const message = `a request to ${url}`;
    await expect.poll(() => seen.length, { message, ...options }).toBeGreaterThan(taken);
    const sent = seen[taken++];
    const got = await sent.response();
    const request = { url: sent.url(), method: sent.method(), headers: sent.headers() };
    const query = Object.fromEntries(new URL(sent.url()).searchParams);
    const text = await got?.text().catch(() => '');
    return {
      request: { ...request, query, body: parsedBody(sent.postData() ?? '', sent.headers()) },
      response: got ? { statusCode: got.status(), headers: got.headers(), body: parsedBody(text, got.headers()) } : undefined,
      error: sent.failure() ?? undefined,
    };
  };
  return { next };
}

/** A glob matches the whole URL, its path and query, or without a slash its last part. */
function urlMatches(pattern/*: any*/, address/*: string*/) {
  const { pathname, search } = new URL(address);
  const forms = [address, pathname + search];
  if (pattern instanceof RegExp) return forms.some((form) => form.search(pattern) >= 0);
  if (!pattern.includes('/')) forms.push(address.slice(address.lastIndexOf('/') + 1));
  const wildcards/*: any*/ = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };
  const source = pattern.replace(/\*\*\/?|\{.*?\}|\\.|[^\w/]/g, (part/*: string*/) => {
    if (/^\{.*\}$/.test(part)) return `(${part.slice(1, -1).replace(/,/g, '|')})`;
    return wildcards[part] ?? `\\${part.slice(-1)}`;
  });
  return forms.some((form) => form === pattern || new RegExp(`^${source}$`).test(form));
}

/** Fails on a status of 400 or more, unless `failOnStatusCode` is false. */
async function sendRequest(page/*: Page*/, given/*: any*/)/*: Promise<any>*/ {
  const options = typeof given === 'string' ? { url: given } : given;
  const started = Date.now();
  const response = await page.request.fetch(options.url, {
    method: options.method ?? 'GET',
    headers: options.headers,
    params: options.qs,
    [options.form ? 'form' : 'data']: options.body,
    maxRedirects: options.followRedirect === false ? 0 : undefined,
    failOnStatusCode: options.failOnStatusCode ?? true,
    timeout: options.timeout,
  });
  const headers = response.headers();
  const body = parsedBody(await response.text(), headers);
  const [status, statusText] = [response.status(), response.statusText()];
  return { status, statusText, headers, body, isOkStatusCode: status < 400, duration: Date.now() - started };
}

function parsedBody(text/*: string*/, headers/*: Record<string, string>*/) {
  return text && headers['content-type']?.includes('json') ? JSON.parse(text) : text;
}

async function readFixture(name/*: string*/)/*: Promise<any>*/ {
  const { readFileSync } = await import('node:fs');
  const file = await fixturePath(name);
  if (file.endsWith('.json')) return JSON.parse(readFileSync(file, 'utf8'));
  return /\.(html|txt|csv|xml|svg)$/.test(file) ? readFileSync(file, 'utf8') : readFileSync(file);
}

/** In the nearest `cypress/fixtures` or `fixtures` folder above this file. */
async function fixturePath(name/*: string*/) {
  const { statSync } = await import('node:fs');
  const { dirname, join } = await import('node:path');
  for (let dir = test.info().file; dir !== dirname(dir); ) {
    dir = dirname(dir);
    for (const folder of ['cypress/fixtures', 'fixtures']) {
      const files = ['', '.json', '.html', '.txt', '.csv'].map((end) => join(dir, folder, name + end));
      const file = files.find((it) => statSync(it, { throwIfNoEntry: false })?.isFile());
      if (file) return file;
    }
  }
  throw new Error(`There is no fixture ${name}`);
}

function typeName(value/*: any*/) {
  return Object.prototype.toString.call(value).slice(8, -1).toLowerCase();
}

function sizeOf(value/*: any*/) {
  return value.length ?? value.size ?? Object.keys(value).length;
}
