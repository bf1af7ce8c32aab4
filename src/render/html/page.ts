import { fold } from '../../model/fold.ts';
import { isProtected } from '../../model/health.ts';
import { count } from '../../model/numbers.ts';
import type { Report } from '../../model/report.ts';
import { causeWords, protectionWords } from '../protection.ts';
import {
  attentionGroups,
  mondayOf,
  periodWords,
  projectLabel,
  projectOfTask,
  routineWords,
  runItems,
  savedCounts,
} from '../report/content.ts';
import { clean } from '../safe-text.ts';
import type { Screen } from '../screen.ts';
import { dateOf, dateTime, displayPath } from '../words.ts';
import { html, Markup } from './markup.ts';
import script from './page.browser.js?raw';
import style from './page.css?raw';
import { bars, copyable, FIRST_ROWS, foldedList, itemRow, linkTo } from './parts.ts';
import { taskData } from './task-data.ts';

function verdict(screen: Screen, { status: { protection, troubledProfiles } }: Report): Markup {
  const [headline] = protectionWords(screen, protection);
  const fixes = protection.problems.map(
    (problem, index) =>
      html`<li><div>${index === 0 ? 'To fix it:' : `Also, ${causeWords(screen, problem)}`}</div>${copyable(screen, problem.fix)}</li>`,
  );
  const others = troubledProfiles.map((dir) => html`<p>Another profile is in trouble: ${displayPath(screen, dir)}</p>`);
  return html`<section class="verdict ${isProtected(protection) ? 'good' : 'bad'}"><h2>${headline}</h2>
<p class="soft">As of ${dateTime(screen.now)}, when this page was written.</p>${fixes.length > 0 ? html`<ul class="rows">${fixes}</ul>` : ''}${others}</section>`;
}

function attention(screen: Screen, report: Report): Markup {
  const groups = attentionGroups(screen, report).map(({ title, items, tasks }) => {
    const rows = items.slice(0, tasks && FIRST_ROWS).map((item) => itemRow(screen, item));
    const rest =
      tasks && items.length > rows.length ? html`<p>${linkTo(tasks, `All ${count(items.length, 'list')}`)}</p>` : '';
    return html`<h3>${tasks ? linkTo(tasks, title) : title}</h3>${foldedList(rows, FIRST_ROWS)}${rest}`;
  });
  const nothing = isProtected(report.status.protection) ? html`<p class="soft">Nothing needs you.</p>` : '';
  return groups.length > 0 ? html`<section><h2>Needs you</h2>${groups}</section>` : html`${nothing}`;
}

function done(screen: Screen, report: Report): Markup {
  const { finished, since, until } = report;
  if (finished.length === 0) return html`<p class="soft">No task was finished in this period.</p>`;
  const inPeriod = { status: 'completed', only: 'period' };
  const weeks = [...Map.groupBy(finished, ({ changedAt }) => mondayOf(changedAt).getTime())].map(([monday, tasks]) => {
    const sunday = new Date(monday).setDate(new Date(monday).getDate() + 6);
    const [from, to] = [dateOf(Math.max(monday, since)), dateOf(Math.min(sunday, until - 1))];
    return { label: `${from} to ${to}`, amount: tasks.length, tasks: { ...inPeriod, from, to } };
  });
  const projects = [...Map.groupBy(finished, (task) => clean(projectLabel(screen, projectOfTask(report, task))))]
    .map(([project, tasks]) => ({ label: project, amount: tasks.length, tasks: { ...inPeriod, project } }))
    .sort((a, b) => b.amount - a.amount);
  return html`<section><h2>Got done: ${linkTo(inPeriod, count(finished.length, 'task'))}</h2>
<div class="charts">${bars('By week', weeks)}${bars('By project', projects)}</div></section>`;
}

function activity(screen: Screen, report: Report): Markup {
  const saved = savedCounts(report).map(({ how, words }) => html`<li>${linkTo({ only: how }, words)}</li>`);
  const rows = [...saved, ...runItems(screen, report).map((item) => itemRow(screen, item))];
  const routine = html`<p class="soft">${routineWords(report)}</p>`;
  return rows.length > 0
    ? html`<section><h2>What taskkeeper did</h2>${foldedList(rows, 6)}${routine}</section>`
    : routine;
}

const STATUS_CHOICES = {
  '': 'Any',
  open: 'Open',
  completed: 'Completed',
  in_progress: 'In progress',
  pending: 'Pending',
  moved: 'Moved',
  dismissed: 'Dismissed',
  deleted: 'Deleted',
};

const browser = ({
  since,
  until,
}: Report) => html`<section id="tasks" data-since="${since}" data-until="${until}"><h2 tabindex="-1">All tasks</h2>
<form id="filter" role="search"><label class="grow">Words <input name="words" type="search" placeholder="Press / to search" autocomplete="off"></label>
<label>Project <select name="project"><option value="">Any</option></select></label>
<label>Status <select name="status">${Object.entries(STATUS_CHOICES).map(([value, label]) => html`<option value="${value}">${label}</option>`)}</select></label>
<label>From <input name="from" type="date"></label><label>To <input name="to" type="date"></label></form>
<p><output id="matches"></output> <button type="button" id="clear">Clear the filter</button></p>
<noscript><p>The tasks need JavaScript. The report also comes as Markdown.</p></noscript><div id="results"></div>
<nav aria-label="Pages of tasks"><button type="button" id="earlier">Previous</button> <button type="button" id="later">Next</button></nav></section>`;

/** The report as one page that loads nothing, in pieces. */
export function* reportPage(given: Screen, report: Report): Generator<string> {
  const screen = { ...given, width: 100 };
  const hasTasks = report.lists.size > 0;
  yield html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>taskkeeper report, ${periodWords(report)}</title><style>${new Markup(style)}</style></head>
<body><header><div><h1>taskkeeper report</h1><p class="soft">${periodWords(report)} · ${displayPath(screen, report.status.claudeDir)}</p></div>
<button type="button" id="theme" aria-label="Switch the theme between light and dark">Theme</button></header>
<main>${verdict(screen, report)}${attention(screen, report)}${done(screen, report)}${activity(screen, report)}
${hasTasks ? browser(report) : ''}</main>
<script type="application/x-ndjson" id="data">`.text;
  yield* taskData(screen, report);
  yield `</script><script>const fold = ${fold};\n${script}</script></body></html>\n`;
}
