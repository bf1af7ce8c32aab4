import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from '../support/browser.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf, makeClaudeDir, Transcript } from '../support/generate.mjs';
import { makeSample } from '../support/sample.mjs';

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

/** Opens a sandbox's report with the network off. The test fails if the page errs, or asks for anything else. */
async function open(box, options) {
  box.json('report', '--to', 'report.html');
  const page = await browser.newPage({ offline: true, ...options });
  const events = [];
  for (const name of ['request', 'pageerror', 'dialog']) page.on(name, () => events.push(name));
  onTestFinished(() => page.close().then(() => expect(events).toEqual(['request'])));
  await page.goto(`file://${box.home}/report.html`);
  return page;
}

const titles = (page) => page.locator('#lists th button:visible').allTextContents();

test('the filter finds lists by task, project and state, and a list opens, from the keyboard alone', async ({
  box,
}) => {
  makeSample(box);
  box.json('recover', '--yes');
  const page = await open(box);
  expect(await titles(page)).toHaveLength(5);
  await page.keyboard.press('/');
  await page.keyboard.type('RETRY-after');
  expect(await titles(page)).toEqual(['Rate limit the public API']);
  const description = page.getByText('In seconds, not as a date.');
  expect(await description.isVisible()).toBe(false);
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  expect(await description.isVisible()).toBe(true);

  await page.fill('#filter', 'code/app');
  await page.selectOption('#state', 'finished');
  expect([await titles(page), await page.textContent('#matches')]).toEqual([['Upgrade to Node 24'], '1 list']);
});

test('markup in a task, a title, a name or a project shows as text', async ({ box }) => {
  const markup = '"><img src=x onerror=alert(1)><script>alert(2)</script>';
  box.list(uuid('a'), listOf({ subject: markup, description: markup, owner: markup, status: markup }), 28);
  box.list('"><img src=x onerror=alert(3)>', listOf({ status: 'completed' }));
  new Transcript(uuid('a'), `/${markup}`).title(markup).save(box.claude);
  const page = await open(box);
  await page.getByRole('button', { name: markup }).click();
  expect(await page.locator('#lists li:visible').textContent()).toContain(`#1 ${markup}`);
  expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 1]);
});

test("the theme follows the system's, and the button switches it", async ({ box }) => {
  const page = await open(box, { colorScheme: 'dark' });
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await red()).toBeLessThan(50);
  await page.click('#theme');
  expect(await red()).toBeGreaterThan(200);
});

test('500 lists fit a phone, and the filter reaches those beyond the first page', async ({ box }) => {
  makeClaudeDir(box.claude, { lists: 500 });
  box.list('oldest', listOf('a needle'), 200);
  const page = await open(box, { viewport: { width: 375, height: 700 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  expect(await titles(page)).toHaveLength(50);
  await page.fill('#filter', 'needle');
  expect(await titles(page)).toEqual(['a needle']);
});
