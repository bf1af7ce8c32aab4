/* global fold -- the page has the same function that `search` uses */
const PAGE = 50;
const MARKS = { completed: '✓', in_progress: '◐', pending: '○', moved: '→', dismissed: '–', deleted: '×' };
const NARROWED = {
  period: "in the report's period",
  stranded: 'that no session is using',
  expiring: 'in lists that expire within 7 days',
  fromWipes: 'saved from wipes',
  fromSweeps: 'saved from sweeps',
  recovered: 'recovered from transcripts',
};

const byId = (id) => document.getElementById(id);
const counted = (amount, noun) => `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

/** Its children are nodes or text, and never markup. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function readTasks() {
  let list;
  return byId('data')
    .textContent.split('\n')
    .filter(Boolean)
    .flatMap((line) => {
      const row = JSON.parse(line);
      if (row.marks) list = row;
      return row.marks ? [] : Object.assign(row, { list });
    });
}

const foldedText = (task) => fold([task.subject, task.description, task.activeForm, task.list.title].join('\n'));

/** Folds the tasks a slice at a time, so that the first key press need not. */
function foldAhead(tasks, from = 0) {
  for (const task of tasks.slice(from, from + 1000)) task.folded ??= foldedText(task);
  if (from < tasks.length) setTimeout(() => foldAhead(tasks, from + 1000));
}

function matcher({ words, project, status, from, to, list, only }, { since, until }) {
  const isNarrowed = (task) =>
    only === 'period' ? task.at >= since && task.at < until : task.saved === only || task.list.marks.includes(only);
  const hasWords = (task) => {
    task.folded ??= foldedText(task);
    return words.every((word) => task.folded.includes(word));
  };
  return (task) =>
    (!status || (status === 'open' ? task.open : task.status === status)) &&
    (!project || task.list.project === project) &&
    (!list || task.list.name === list) &&
    (!from || task.day >= from) &&
    (!to || task.day <= to) &&
    (!only || isNarrowed(task)) &&
    (words.length === 0 || hasWords(task));
}

/** A text as nodes, with each word of it that holds a match marked. */
function marked(text, words) {
  if (words.length === 0) return [text];
  const parts = [''];
  for (const part of text.split(/(\s+)/)) {
    if (words.some((word) => fold(part).includes(word))) parts.push(element('mark', '', part), '');
    else parts[parts.length - 1] += part;
  }
  return parts;
}

function taskDetails(task, words) {
  const history = task.history.map((change) => element('li', '', change));
  return element(
    'div',
    'about',
    task.description && element('p', '', ...marked(task.description, words)),
    element('ol', 'soft', ...history),
  );
}

/** The piece of a description that matches, where the subject does not show why the task is here. */
function snippet(task, words) {
  const word = words.find((one) => !fold(task.subject).includes(one));
  const at = word ? fold(task.description).indexOf(word) : -1;
  return (
    at >= 0 && element('small', '', '… ', ...marked(task.description.slice(Math.max(0, at - 30), at + 90), words), ' …')
  );
}

function taskRow(task, words) {
  const mark = element(
    'span',
    `mark ${Object.hasOwn(MARKS, task.status) ? task.status : ''}`,
    Object.hasOwn(MARKS, task.status) ? MARKS[task.status] : '?',
  );
  Object.assign(mark, { role: 'img', ariaLabel: task.status.replace('_', ' ') });
  const text = element(
    'span',
    'grow',
    `#${task.id} `,
    ...marked(task.subject, words),
    task.notes && element('small', '', task.notes),
    snippet(task, words),
  );
  const row = element('details', 'task', element('summary', '', mark, text, element('time', 'soft', task.day)));
  row.addEventListener('toggle', () => row.append(taskDetails(task, words)), { once: true });
  return row;
}

function listBlock(list, tasks, words) {
  const copy = Object.assign(element('button', 'copy', 'Copy'), { type: 'button' });
  const about = element('small', '', [list.title && list.label, list.project, list.fate].filter(Boolean).join(' · '));
  const heading = element(
    'div',
    '',
    element('h3', '', ...(list.title ? marked(list.title, words) : [list.label])),
    about,
  );
  const top = element('div', 'top', heading, element('span', 'command', element('code', '', list.command), copy));
  return element('article', '', top, ...tasks.map((task) => taskRow(task, words)));
}

/** The filter lives in the address, so that it survives Back and a reload. */
function enableTasks(section) {
  const tasks = readTasks();
  const form = byId('filter');
  const period = { since: Number(section.dataset.since), until: Number(section.dataset.until) };
  const filterNow = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  for (const project of [...new Set(tasks.map(({ list }) => list.project))].sort())
    form.elements.project.add(new Option(project));

  function show() {
    const filter = filterNow();
    for (const control of form.elements)
      if (control.value !== (filter[control.name] ?? '')) control.value = filter[control.name] ?? '';
    const words = fold(filter.words ?? '')
      .split(/\s+/)
      .filter(Boolean);
    const matches = tasks.filter(matcher({ ...filter, words }, period));
    const start = Number(filter.start ?? 0);
    const lists = new Map();
    for (const task of matches.slice(start, start + PAGE))
      lists.set(task.list, [...(lists.get(task.list) ?? []), task]);
    byId('results').replaceChildren(...[...lists].map(([list, ofList]) => listBlock(list, ofList, words)));
    const scope = [filter.list && `in ${filter.list}`, filter.only && (NARROWED[filter.only] ?? `of ${filter.only}`)]
      .filter(Boolean)
      .join(', ');
    const shown = matches.length > PAGE ? `; ${start + 1} to ${Math.min(start + PAGE, matches.length)} are shown` : '';
    byId('matches').value = `${counted(matches.length, 'task')}${scope && ` ${scope}`}${shown}`;
    byId('clear').hidden = Object.keys(filter).every((key) => key === 'start');
    byId('earlier').hidden = start === 0;
    byId('later').hidden = start + PAGE >= matches.length;
  }

  const hashOf = (filter) => `#${new URLSearchParams(Object.entries(filter).filter(([, value]) => value))}`;
  function showFromTop() {
    show();
    section.scrollIntoView();
    section.querySelector('h2').focus({ preventScroll: true });
  }
  form.addEventListener('submit', (event) => event.preventDefault());
  form.addEventListener('input', ({ target }) => {
    history.replaceState(null, '', hashOf({ ...filterNow(), start: 0, [target.name]: target.value }));
    show();
  });
  const go = (filter) => showFromTop(history.pushState(null, '', hashOf(filter)));
  const turn = (pages) => go({ ...filterNow(), start: Number(filterNow().start ?? 0) + pages * PAGE });
  byId('earlier').addEventListener('click', () => turn(-1));
  byId('later').addEventListener('click', () => turn(1));
  byId('clear').addEventListener('click', () => go({}));
  addEventListener('popstate', show);
  document.addEventListener('click', (event) => {
    const link = event.target.closest('a');
    if (!link) return;
    event.preventDefault();
    go(Object.fromEntries(new URLSearchParams(link.hash.slice(1))));
  });
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target.matches('input')) return;
    event.preventDefault();
    form.elements.words.focus();
  });
  show();
  foldAhead(tasks);
}

byId('theme').addEventListener('click', () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
});

document.addEventListener('click', async ({ target }) => {
  if (!target.matches('.copy')) return;
  const code = target.previousElementSibling;
  getSelection().selectAllChildren(code);
  target.textContent = await Promise.resolve(navigator.clipboard?.writeText(code.textContent) ?? Promise.reject()).then(
    () => 'Copied',
    () => 'Selected',
  );
});

if (byId('tasks')) enableTasks(byId('tasks'));
