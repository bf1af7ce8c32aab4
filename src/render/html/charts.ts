import { greatest, groupBy, sum } from '../../model/collections.ts';
import { number } from '../../model/numbers.ts';
import type { Report } from '../../model/report.ts';
import { DAY, WEEK } from '../../model/time.ts';
import { projectLabel } from '../report.ts';
import type { Screen } from '../screen.ts';
import { dateOf } from '../words.ts';
import { html, type Markup } from './markup.ts';

const MAX_BARS = 12;

/** A bar chart that is also a table, so that it reads without sight or style. */
function bars(title: string, values: readonly [label: string, amount: number][]): Markup {
  const most = greatest(values, ([, amount]) => amount, 1);
  const rows = values.map(
    ([label, amount]) =>
      html`<tr><th scope="row">${label}</th><td><div class="bar"><span style="width:${((75 * amount) / most).toFixed(1)}%"></span>${number(amount)}</div></td></tr>`,
  );
  const body =
    sum(values, ([, amount]) => amount) > 0
      ? html`<table>${rows}</table>`
      : html`<p class="none">None in this period.</p>`;
  return html`<figure class="chart"><figcaption>${title}</figcaption>${body}</figure>`;
}

export function charts(screen: Screen, { finished, since, until }: Report): Markup {
  const total = (parts: Report['finished'] = []) => sum(parts, ({ tasks }) => tasks);
  const byWeek = groupBy(finished, ({ week }) => week);
  const monday = new Date(until).setHours(12) - ((new Date(until).getDay() + 6) % 7) * DAY;
  const weeks = Array.from({ length: MAX_BARS }, (_, back) => monday - back * WEEK)
    .filter((start) => start + WEEK - DAY / 2 > since)
    .reverse()
    .map((start): [string, number] => [dateOf(start), total(byWeek.get(dateOf(start)))]);
  const projects = [...groupBy(finished, ({ project }) => projectLabel(screen, project))]
    .map(([label, parts]): [string, number] => [label, total(parts)])
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_BARS);
  return html`<div class="charts">${bars('Tasks finished, by week', weeks)}${bars('Tasks finished, by project', projects)}</div>`;
}
