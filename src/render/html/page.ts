import { isProtected } from '../../model/health.ts';
import { count, number } from '../../model/numbers.ts';
import type { Report } from '../../model/report.ts';
import type { ShownTask } from '../../model/task.ts';
import { captureSentence, figures, reportTitle, type Section, sections } from '../report.ts';
import { type Screen, textOf } from '../screen.ts';
import { descriptionOf, notesOn } from '../tasks.ts';
import { dateOf, displayPath, fateOf, projectsOf, shortName } from '../words.ts';
import { charts } from './charts.ts';
import { html, Markup } from './markup.ts';
import script from './page.browser.js?raw';
import style from './page.css?raw';

/** The rows of a section that are shown at first, and the most that the page holds. */
const FIRST_ROWS = 8;
const MAX_ROWS = 500;
/** The lists that are shown at first; the script reads it from the page. */
const PAGE = 50;

function section({ title, columns, rows, none }: Section): Markup {
  if (rows.length === 0) return html`<section><h2>${title}</h2><p class="none">${none}</p></section>`;
  const align = (index: number) => (columns[index]?.right ? 'right' : columns[index]?.shrinkTo ? '' : 'tight');
  const body = rows
    .slice(0, MAX_ROWS)
    .map(
      (row, at) =>
        html`<tr${new Markup(at < FIRST_ROWS ? '' : ' hidden')}>${row.map((cell, index) => html`<td class="${align(index)}">${cell}</td>`)}</tr>`,
    );
  const rest = rows.length > MAX_ROWS ? `the first ${number(MAX_ROWS)}` : 'all';
  return html`<section><h2>${title} <small>${number(rows.length)}</small></h2>
<div class="rows" tabindex="-1"><table><thead><tr>${columns.map(({ title: name = '' }, index) => html`<th scope="col" class="${align(index)}">${name}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>
${rows.length > FIRST_ROWS ? html`<button type="button" class="unfold">Show ${rest}</button>` : ''}</section>`;
}

function taskItem(task: ShownTask): Markup {
  const description = descriptionOf(task).map((line) => html`<p>${line}</p>`);
  return html`<li data-status="${task.status}"><b>#${task.id}</b> ${task.subject} <small>${[task.status === 'completed' && 'completed', notesOn(task)].filter(Boolean).join('; ')}</small>${description}</li>`;
}

function listRows(screen: Screen, list: NonNullable<Report['lists']>[number], index: number): Markup {
  const { name, state, title = '', progress, projects, activeAt, tasks } = list;
  return html`<tbody data-name="${name}" data-state="${state}"${new Markup(index < PAGE ? '' : ' hidden')}><tr>
<th scope="row"><button type="button" aria-expanded="false">${title || name}</button></th>
<td class="wide"><code>${shortName(screen, name)}</code></td> <td class="wide">${projectsOf(screen, projects)}</td>
<td class="right ${state}">${progress.completed}/${progress.total}</td> <td class="wide tight">${dateOf(activeAt)}</td> <td class="tight">${textOf(fateOf(screen, list))}</td></tr>
<tr hidden><td colspan="6"><small><code>${name}</code> ${projects.map((project) => displayPath(screen, project)).join(', ')}</small><ul>${tasks.map(taskItem)}</ul></td></tr></tbody>`;
}

function* listsSection(screen: Screen, lists: NonNullable<Report['lists']>): Generator<string> {
  if (lists.length === 0) {
    yield '<section><h2>Lists</h2><p class="none">No list holds a task yet.</p></section>';
    return;
  }
  yield html`<section><h2>Lists with tasks</h2>
<div class="controls"><input id="filter" type="search" aria-label="Filter lists" placeholder="Filter by task, list or project  ( / )">
<select id="state" aria-label="State"><option value="">Any state</option><option value="open">Unfinished</option><option value="finished">Finished</option></select>
<output id="matches" aria-live="polite">${count(lists.length, 'list')}</output></div>
<table id="lists" data-page="${PAGE}"><thead><tr><th scope="col">Title</th><th scope="col" class="wide">List</th><th scope="col" class="wide">Project</th><th scope="col" class="right">Done</th><th scope="col" class="wide">Active</th><th scope="col">Fate</th></tr></thead>
`.text;
  for (const [index, list] of lists.entries()) yield listRows(screen, list, index).text;
  yield html`</table>
<button type="button" id="more"${new Markup(lists.length > PAGE ? '' : ' hidden')}>Show more</button></section>`.text;
}

/** The report as one page that loads nothing, in pieces. */
export function* reportPage(given: Screen, report: Report): Generator<string> {
  const screen = { ...given, width: 100 };
  const { errors, expiring, finished, actions } = sections(screen, report);
  yield html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>${reportTitle(report)}</title><style>${new Markup(style)}</style></head>
<body><header><div><h1>taskkeeper report</h1><p>${dateOf(report.since)} to ${dateOf(report.until)} · ${displayPath(screen, report.status.claudeDir)}</p></div>
<button type="button" id="theme" aria-label="Switch between light and dark">Theme</button></header>
<main><p class="capture ${isProtected(report.status.protection) ? 'good' : 'bad'}">${captureSentence(screen, report)}</p>
<dl>${figures(report).map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>
${charts(screen, report)}${errors.rows.length > 0 ? section(errors) : ''}${section(expiring)}`.text;
  yield* listsSection(screen, report.lists ?? []);
  yield html`${section(finished)}${section(actions)}</main>
<script>${new Markup(script)}</script></body></html>
`.text;
}
