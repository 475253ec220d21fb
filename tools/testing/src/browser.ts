import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, expect } from '@jest/globals';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((directory) => ['chromium', 'chromium-browser'].map((name) => join(directory, name)))
  .find((path) => existsSync(path));
const SIZES = { phone: { width: 360, height: 640 }, desktop: { width: 1100, height: 720 } };

export const describeInBrowser = executablePath || process.env.REQUIRE_TEST_TOOLS ? describe : describe.skip;

export const click = (page, name) =>
  page
    .getByRole('button', { name, exact: true })
    .or(page.getByRole('link', { name, exact: true }))
    .first()
    .click();

/** Chromium, whose pages must run no stranger's script, throw nothing, and ask no server but ours. */
export function useBrowser() {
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

  async function open(url) {
    const context = await browser.newContext({
      viewport: SIZES.desktop,
      permissions: ['clipboard-read', 'clipboard-write'],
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
      (request) => new URL(request.url()).hostname !== 'localhost' && faults.push(request.url()),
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
      expect({ name, size, violations, overflows, faults }).toEqual({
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
