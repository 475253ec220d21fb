import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, expect } from '@jest/globals';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((directory) => ['chromium', 'chromium-browser'].map((name) => join(directory, name)))
  .find((path) => existsSync(path));
const SIZES = { phone: { width: 360, height: 640 }, desktop: { width: 1100, height: 720 } };

export const describeInBrowser = executablePath || process.env.REQUIRE_TEST_TOOLS ? describe : describe.skip;

const MIN_TARGET_PX = 44;
const MAX_TABS = 80;

const control = (page, name) =>
  page
    .getByRole('button', { name, exact: true })
    .or(page.getByRole('link', { name, exact: true }))
    .or(page.locator('summary').getByText(name, { exact: true }))
    .first();

export const click = (page, name) => control(page, name).click();

/** Presses Tab until the element has the focus. */
export async function tabTo(page, element) {
  await element.waitFor();
  await page.waitForLoadState();
  const handle = await element.elementHandle();
  for (let count = 0; count < MAX_TABS; count++) {
    if (await handle.evaluate((node) => node === node.ownerDocument.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error(`the keyboard does not reach ${element}`);
}

/** As `click`, by keyboard alone. */
export async function press(page, name) {
  await tabTo(page, control(page, name));
  await control(page, name).press('Enter');
}

export async function typeInto(page, label, text) {
  await tabTo(page, page.getByLabel(label, { exact: true }));
  await page.keyboard.press('ControlOrMeta+A');
  await page.keyboard.insertText(text);
}

/** Ticks a checkbox, or goes to a radio button with the arrow keys. */
export async function choose(page, role, name) {
  const choice = page.getByRole(role, { name });
  const first = page.locator(`input[name="${await choice.getAttribute('name')}"]`).first();
  await tabTo(page, first);
  await page.keyboard.press('Space');
  for (let count = 0; count < MAX_TABS && !(await choice.isChecked()); count++)
    await page.keyboard.press('ArrowDown');
}

const SMALL_TARGETS = `[...document.querySelectorAll('a, button, summary, select, input')]
  .filter((node) => node.checkVisibility())
  .filter((node) => Math.round(Math.min(node.offsetWidth, node.offsetHeight)) < ${MIN_TARGET_PX})
  .map((node) => node.outerHTML)`;

/** Chromium, whose pages must run no stranger's script, throw nothing, and ask no server but ours. */
export function useBrowser({ checksTargets = false } = {}) {
  let browser;
  const faults = [];
  beforeAll(async () => {
    const { chromium } = await import('playwright-core');
    browser = await chromium.launch({
      executablePath,
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--use-fake-ui-for-digital-identity',
      ],
    });
  });
  afterAll(() => browser?.close());

  async function open(url, options) {
    const context = await browser.newContext({
      viewport: SIZES.desktop,
      permissions: ['clipboard-read', 'clipboard-write'],
      ...options,
    });
    const page = await context.newPage();
    page.on('dialog', (dialog) => faults.push(`a script ran: ${dialog.message()}`));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      'request',
      (request) =>
        request.url().startsWith('http') &&
        new URL(request.url()).hostname !== 'localhost' &&
        faults.push(request.url()),
    );
    await page.goto(url);
    return page;
  }

  /** Waits for the page to say this; then axe must find nothing, and nothing may overflow, on a desktop or a phone. */
  async function inspect(page, name, text) {
    await page.getByRole('main').getByText(text).first().waitFor();
    await page.waitForLoadState();
    await page.evaluate((await import('axe-core')).default.source);
    for (const [size, viewport] of Object.entries(SIZES)) {
      await page.setViewportSize(viewport);
      const violations = await page.evaluate(
        'axe.run().then(({ violations }) => violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`))',
      );
      const overflows = await page.evaluate('document.documentElement.scrollWidth > innerWidth');
      const smallTargets = checksTargets && size === 'phone' ? await page.evaluate(SMALL_TARGETS) : [];
      expect({ name, size, violations, overflows, smallTargets, faults }).toEqual({
        smallTargets: [],
        name,
        size,
        violations: [],
        overflows: false,
        faults: [],
      });
      if (process.env.SCREENSHOTS_DIR)
        await page.screenshot({
          path: join(process.env.SCREENSHOTS_DIR, `${size}-${name}.png`),
          fullPage: true,
        });
    }
  }
  return { open, inspect, faults };
}
