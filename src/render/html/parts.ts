import { batches, greatest } from '../../model/collections.ts';
import { number } from '../../model/numbers.ts';
import type { Item, TaskFilter } from '../report/content.ts';
import type { Screen } from '../screen.ts';
import { commandText } from '../screen.ts';
import { html, type Markup } from './markup.ts';

// The pieces that the page's summary is made of.

/** How many rows show before the rest are folded away, or left to the list of tasks. */
export const FIRST_ROWS = 3;

export const linkTo = (filter: TaskFilter, words: Markup | string): Markup =>
  html`<a href="#${new URLSearchParams(filter).toString()}">${words}</a>`;

export const copyable = (screen: Screen, command: string): Markup =>
  html`<span class="command"><code>${commandText(screen, command)}</code><button type="button" class="copy">Copy</button></span>`;

/** The first rows, and the rest behind a fold. Rows that are out of sight cost the browser nothing. */
export function foldedList(rows: readonly Markup[], shown: number): Markup {
  const rest = [...batches(rows.slice(shown), 50)].map((batch) => html`<ul class="rows later">${batch}</ul>`);
  const fold =
    rest.length > 0 ? html`<details><summary>${number(rows.length - shown)} more</summary>${rest}</details>` : '';
  return html`<ul class="rows">${rows.slice(0, shown)}</ul>${fold}`;
}

export const itemRow = (screen: Screen, { what, detail, command, tasks }: Item): Markup =>
  html`<li><div>${tasks ? linkTo(tasks, what) : what}<small>${detail}</small></div>${command ? copyable(screen, command) : ''}</li>`;

/** A chart whose every bar is a link to its tasks. */
export function bars(title: string, values: readonly { label: string; amount: number; tasks: TaskFilter }[]): Markup {
  const most = greatest(values, ({ amount }) => amount, 1);
  const rows = values.map(({ label, amount, tasks }) => {
    const bar = html`<span>${label}</span> <span class="bar"><i style="width:${((80 * amount) / most).toFixed(1)}%"></i>${number(amount)}</span>`;
    return html`<li>${linkTo(tasks, bar)}</li>`;
  });
  return html`<div class="chart"><h3>${title}</h3>${foldedList(rows, 6)}</div>`;
}
