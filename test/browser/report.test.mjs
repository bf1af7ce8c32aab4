import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { complete, create, interactiveSession, update } from '../client/session.mjs';
import { launchBrowser } from '../support/browser.mjs';
import { done, test, uuid } from '../support/fixtures.mjs';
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
  const page = await browser.newPage({ offline: true, permissions: ['clipboard-read', 'clipboard-write'], ...options });
  const events = [];
  for (const name of ['request', 'pageerror', 'dialog'])
    page.on(name, (event) => event.isNavigationRequest?.() || events.push(`${name} ${event}`));
  onTestFinished(() => page.close().then(() => expect(events).toEqual([])));
  await page.goto(`file://${box.home}/report.html`);
  return page;
}

const shown = async (page) => (await page.locator('.task .grow').allInnerTexts()).map((text) => text.split('\n')[0]);

test('after a real session, a wiped task is found with its date and history, also from the chart', async ({ box }) => {
  await box.daemon();
  const work = [
    create('Ship the Straße map'),
    create('Review'),
    update(2, { addBlockedBy: ['1'] }),
    complete(1),
    complete(2),
  ];
  await interactiveSession(box, work, {
    list: 'work',
    until: () => expect.poll(() => box.files('work')).toEqual({ '.highwatermark': '2' }),
  });
  box.list('other', listOf('Still open'));
  box.json('archive');
  const page = await open(box);
  await page.keyboard.press('/');
  await page.keyboard.type('STRASSE');
  expect([await shown(page), await page.locator('mark').allTextContents()]).toEqual([
    ['#1 Ship the Straße map'],
    ['Straße'],
  ]);
  expect(await page.textContent('.task time')).toBe(new Date().toISOString().slice(0, 10));
  await page.locator('.task summary').press('Enter');
  await expect.poll(() => page.innerText('.task')).toMatch(/before #2; wiped[\s\S]*status: completed[\s\S]*wiped/);

  await page.locator('.chart a', { hasText: '~/project' }).click();
  expect(await shown(page)).toEqual(['#1 Ship the Straße map', '#2 Review']);
  await page.goBack();
  await page.reload();
  expect([await page.inputValue('[name=words]'), await shown(page)]).toEqual(['STRASSE', ['#1 Ship the Straße map']]);
});

test('every count leads to as many tasks', async ({ box }) => {
  makeSample(box);
  box.json('recover', '--yes');
  const page = await open(box);
  const links = await page.locator('.chart a, a:text-matches("^\\\\d+ (open )?tasks?")').all();
  expect(links.length).toBeGreaterThan(6);
  for (const link of links) {
    const [, leading, trailing] = /^(\d+) |(\d+)$/.exec((await link.innerText()).trim());
    await link.click();
    expect(await shown(page), await link.innerText()).toHaveLength(Number(leading ?? trailing));
  }
});

test('a copied command works for a name with a space, and for an old generation', async ({ box }) => {
  for (const [name, subject] of [
    ['my list', 'spaced'],
    ['work', 'old'],
  ])
    box.list(name, listOf(done(subject)), 40);
  box.json('purge', '--yes');
  box.list('work', listOf('new'));
  const page = await open(box);
  for (const subject of ['#1 spaced', '#1 old']) {
    await page.locator('article', { hasText: subject }).getByRole('button').click();
    await page.locator('article', { hasText: subject }).getByText('Copied').waitFor();
    expect(box.shell(await page.evaluate(() => navigator.clipboard.readText())).code).toBe(0);
  }
  expect(box.names()).toEqual(['my list', 'work', 'work-1']);
});

test('markup in a task, a title, a name or a project shows as text', async ({ box }) => {
  const markup = '"></script><img src=x onerror=alert(1)><script>alert(2)</script>';
  box.list(uuid('a'), listOf({ subject: markup, description: markup, owner: markup, status: markup }), 28);
  box.list('"><img src=x onerror=alert(3)>', listOf('open'));
  new Transcript(uuid('a'), `/${markup}`).title(markup).save(box.claude);
  const page = await open(box);
  for (const summary of await page.locator('.task summary').all()) await summary.click();
  expect(await shown(page)).toContain(`#1 ${markup}`);
  expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 2]);
});

test.for(['light', 'dark'])(
  'axe-core finds no violation in the %s theme, and the button switches it',
  async (colorScheme, { box }) => {
    makeSample(box);
    box.json('recover', '--yes');
    box.json('purge', '--yes');
    const page = await open(box, { colorScheme });
    await page.fill('[name=words]', 'seconds');
    await page.click('.task summary');
    const { violations } = await page.evaluate(`${axe.source}; axe.run()`);
    expect(violations.map(({ id, nodes }) => `${id} ${nodes[0].html}`)).toEqual([]);
    const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
    expect([await isDark(), await page.click('#theme').then(isDark)]).toEqual([
      colorScheme === 'dark',
      colorScheme !== 'dark',
    ]);
  },
);

test('500 lists fit a phone, and every task can be reached', async ({ box }) => {
  makeClaudeDir(box.claude, { lists: 500 });
  box.list('oldest', listOf('a needle'), 200);
  const page = await open(box, { viewport: { width: 375, height: 700 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  while (await page.isVisible('#later')) await page.press('#later', 'Enter');
  expect(await shown(page)).toContain('#1 a needle');
  await page.fill('[name=words]', 'needle');
  expect(await shown(page)).toEqual(['#1 a needle']);
});
