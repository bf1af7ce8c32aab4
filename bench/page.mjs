import { launchBrowser } from '../test/support/browser.mjs';
import { figure, withDirectory } from './measure.mjs';

/** Runs in the page: the time from an action to the frame that shows it. */
async function slowestAction() {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const words = document.querySelector('[name=words]');
  const type = (value) => () => Object.assign(words, { value }).dispatchEvent(new Event('input', { bubbles: true }));
  const clicks = (selector) => [...document.querySelectorAll(selector)].map((target) => () => target.click());
  const actions = [
    ...clicks('section > details > summary, .task summary'),
    ...['b', 'bi', 'bil', 'bil e', ''].map(type),
    ...clicks('#later, h3 a, h2 a'),
  ];
  let slowest = 0;
  for (const act of actions) {
    const start = performance.now();
    await painted(act());
    slowest = Math.max(slowest, performance.now() - start);
  }
  return slowest;
}

export async function page() {
  await withDirectory({ lists: 10_000 }, async (box) => {
    box.json('daemon', '--once');
    box.json('report', '--to', 'report.html');
    const browser = await launchBrowser();
    const tab = await browser.newPage();
    const start = performance.now();
    await tab.goto(`file://${box.home}/report.html`);
    figure('the HTML report opens, 10,000 lists', performance.now() - start, ' ms', 1000);
    await tab.waitForTimeout(500);
    figure('its slowest key press or click', await tab.evaluate(slowestAction), ' ms', 100);
    await browser.close();
  });
}
