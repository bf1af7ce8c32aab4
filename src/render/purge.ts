import { sum } from '../model/collections.ts';
import { count, number } from '../model/numbers.ts';
import { problemsIn } from '../model/outcome.ts';
import type { ListDecision, ListRemoval, Outcome, Plan } from '../model/plan.ts';
import { goes, isRemoval } from '../model/plan.ts';
import type { Period } from '../model/policy.ts';
import { explain } from '../model/reasons.ts';
import { shellCommand } from '../model/shell.ts';
import { erasedGenerations, erasureJson, erasureLines, FINAL_WARNING, listCount, notErasedLines } from './erasure.ts';
import { eachAs } from './json.ts';
import { command, heading, type Line, type Screen, type Span, styled } from './screen.ts';
import { table } from './table.ts';
import {
  andMore,
  counted,
  displayPath,
  FEW,
  periodLine,
  progressOf,
  projectsOf,
  shortDuration,
  shortName,
} from './words.ts';

const MAX_PROJECTS = 8;
const VERBOSE = '--verbose shows all';

const COLUMNS = [{ shrinkTo: 14 }, { right: true }, { right: true }, { shrinkTo: 16 }];

function row(screen: Screen, { list }: ListRemoval): Span[] {
  const unseen = list.endsUnseen > 0 ? `${count(list.endsUnseen, 'task')} last seen unfinished` : undefined;
  const about =
    list.unfinished.length > 0 ? list.unfinished.slice(0, 3).join('; ') : (unseen ?? list.firstSubject ?? list.state);
  const age = styled('dim', `${shortDuration(screen.now - list.activeAt)} idle`);
  return [
    shortName(screen, list.name),
    age,
    progressOf(list.progress),
    list.unfinished.length > 0 ? about : styled('dim', about),
  ];
}

const recentFirst = (decisions: readonly ListRemoval[]) =>
  decisions.toSorted((a, b) => b.list.activeAt - a.list.activeAt);

function unfinishedLines(screen: Screen, open: readonly ListRemoval[], verbose: boolean): Line[] {
  const all = verbose || open.length <= FEW;
  const projects = [...Map.groupBy(recentFirst(open), ({ list }) => projectsOf(screen, list.projects))];
  const chosen = projects.sort(([, a], [, b]) => b.length - a.length).slice(0, all ? undefined : MAX_PROJECTS);
  const shown = chosen.map(([, members]) => members.slice(0, all ? undefined : Math.ceil(FEW / 1.5 / chosen.length)));
  const rows = table(
    screen,
    COLUMNS,
    shown.flat().map((decision) => row(screen, decision)),
    '    ',
  );
  const tasks = all
    ? `${count(
        sum(open, ({ list }) => list.unfinished.length),
        'task',
      )} in `
    : '';
  return [
    [styled('yellow', `  Unfinished work: ${tasks}${count(open.length, 'list')}`)],
    ...chosen.flatMap(([project, members], index) => [
      `  ${project || 'Project unknown'}${all ? '' : ` (${count(members.length, 'list')})`}`,
      ...(shown[index] ?? []).map(() => rows.next().value as Line),
    ]),
    ...andMore(open.length - shown.flat().length, VERBOSE, '    '),
  ];
}

function goingLines(screen: Screen, title: string, going: readonly ListRemoval[], verbose: boolean): Line[] {
  if (going.length === 0) return [];
  const states = Map.groupBy(going, ({ list }) => list.state);
  const [open = [], finished = [], empty = []] = (['open', 'finished', 'empty'] as const).map((state) =>
    states.get(state),
  );
  const unseen = finished.filter(({ list }) => list.endsUnseen > 0);
  const rest = [...finished.filter(({ list }) => list.endsUnseen === 0), ...empty];
  const parts = counted([
    [open.length, 'unfinished'],
    [unseen.length, 'whose end was not seen'],
    [finished.length - unseen.length, 'finished'],
    [empty.length, 'empty'],
  ]);
  const group = (label: string, members: readonly ListRemoval[]) =>
    members.length > 0
      ? [
          '',
          `  ${label}`,
          ...table(
            screen,
            COLUMNS,
            members.map((one) => row(screen, one)),
            '    ',
          ),
        ]
      : [];
  const shownUnseen = recentFirst(unseen).slice(0, verbose ? undefined : FEW);
  const named = verbose || rest.length <= FEW ? recentFirst(rest) : [];
  return [
    '',
    [styled('bold', `${title} ${count(going.length, 'list')}`), `: ${parts}`],
    ...reasonLines(screen, going, 0),
    ...(open.length > 0 ? ['', ...unfinishedLines(screen, open, verbose)] : []),
    ...group('Wiped while nothing watched, so perhaps unfinished', shownUnseen),
    ...andMore(unseen.length - shownUnseen.length, VERBOSE, '    '),
    ...group('Nothing unfinished', named),
  ];
}

/** Counts by reason. The lists are named, up to `most` of them, unless the reason is the ordinary one. */
function reasonLines(screen: Screen, decisions: readonly ListDecision[], most: number): Line[] {
  // A rule has one term, and so has the period.
  const same = Map.groupBy(decisions, ({ reason }) => {
    if (reason.code === 'expired' || reason.code === 'not-expired') return reason.rule ?? -reason.days;
    return 'from' in reason ? `/${reason.from}` : reason.code;
  });
  const groups = [...same.values()]
    .sort((a, b) => b.length - a.length)
    .map((members) => {
      const { reason } = members[0] as ListDecision;
      return ['cause' in reason ? explain(reason).replace(/:.*/s, '') : explain(reason), members] as const;
    });
  const digits = number(groups[0]?.[1].length ?? 0).length;
  return groups.flatMap(([words, members]) => {
    const ordinary =
      most === 0 || ['not-expired', 'not-selected', 'younger-than'].includes(members[0]?.reason.code ?? '');
    const names = ordinary ? [] : members.slice(0, most).map(({ list }) => shortName(screen, list.name));
    const more = members.length > names.length ? `, … (${VERBOSE})` : '';
    const line = `  ${number(members.length).padStart(digits)}  ${words}`;
    return ordinary ? [line] : [line, `${' '.repeat(digits + 6)}${names.join(', ')}${more}`];
  });
}

/** One list, for `purge --interactive`. */
export const decisionLines = (screen: Screen, decision: ListRemoval): Line[] => [
  '',
  ...table(screen, COLUMNS, [row(screen, decision)]),
  [styled('dim', [projectsOf(screen, decision.list.projects), explain(decision.reason)].filter(Boolean).join(', '))],
];

export function planLines(screen: Screen, claudeDir: string, period: Period, plan: Plan, verbose: boolean): Line[] {
  const { archived, deleted } = byRemoval(plan.lists);
  const staying = plan.lists.filter((decision) => !goes(decision));
  const final = deleted.length > 0 || plan.erasures.some(goes) || plan.todoFiles.some(goes);
  return [
    heading(`Purge plan for ${displayPath(screen, `${claudeDir}/tasks`)}`),
    `Period: ${periodLine(screen, period)}`,
    ...goingLines(screen, 'Archive and remove', archived, verbose),
    ...goingLines(screen, 'Delete, with no copy,', deleted, verbose),
    ...erasureLines(screen, plan, verbose),
    ...(staying.length > 0
      ? [
          '',
          heading(`Keep ${count(staying.length, 'list')}`),
          ...reasonLines(screen, staying, verbose ? Infinity : FEW),
        ]
      : []),
    '',
    ...undoLines(screen, plan, 'Undo with: '),
    ...(final ? [FINAL_WARNING] : []),
  ];
}

/** How to put the archived lists back, and what that cannot bring. */
function undoLines(screen: Screen, { lists, holdingForgotten = [] }: Plan, lead: string): Line[] {
  const archived = byRemoval(lists).archived.map(({ list }) => list.name);
  const forgotten = archived.filter((name) => holdingForgotten.includes(name)).map((name) => shortName(screen, name));
  const warning = `Some tasks of ${forgotten.join(', ')} were forgotten earlier. Once they have left the disk, a pass erases them with all their later changes, beyond undoing.`;
  if (forgotten.length === 0) return archived.length > 0 ? [command(lead, 'taskkeeper undo')] : [];
  return [
    warning,
    ...(archived.length > forgotten.length ? [command('To put back the rest: ', 'taskkeeper undo')] : []),
  ];
}

function byRemoval(decisions: readonly ListDecision[]) {
  const actions = Map.groupBy(decisions.filter(isRemoval), ({ action }) => action);
  return { archived: actions.get('archive') ?? [], deleted: actions.get('delete') ?? [] };
}

export function outcomeLines(screen: Screen, plan: Plan, outcome: Outcome): Line[] {
  const { archived, deleted } = byRemoval(outcome.lists);
  const stayed = outcome.lists.filter((decision, index) => !goes(decision) && plan.lists[index]?.action !== 'keep');
  const erased = erasedGenerations(outcome);
  const todoFiles = outcome.todoFiles.filter(goes).length;
  const done = [
    archived.length > 0 && `Archived and removed ${count(archived.length, 'list')}.`,
    deleted.length > 0 && `Deleted ${count(deleted.length, 'list')}.`,
    todoFiles > 0 && `Deleted ${count(todoFiles, 'legacy todo file')}.`,
    erased.length > 0 && `Erased ${listCount(erased)} from the archive.`,
  ];
  const [project] = outcome.erasedProject ?? [];
  const transcriptsToo =
    "Claude Code's transcripts hold the tasks too. To remove those of the sessions that ran in this folder: ";
  return [
    [styled('green', done.filter(Boolean).join(' ') || 'Nothing was removed.')],
    ...(stayed.length > 0
      ? [`Kept ${count(stayed.length, 'list')} after all:`, ...reasonLines(screen, stayed, FEW)]
      : []),
    ...notErasedLines(plan, outcome),
    ...(project ? [command(transcriptsToo, shellCommand('claude', 'purge', project))] : []),
    ...undoLines(screen, outcome, `To put ${archived.length > 1 ? 'them' : 'it'} back: `),
  ];
}

export const planJson = (period: Period, plan: Plan) => ({
  periodDays: period.days,
  periodSource: period.source,
  lists: eachAs(plan.lists, ({ list, action, reason }) => ({
    name: list.name,
    action,
    reason: explain(reason),
    code: reason.code,
  })),
  erase: plan.erasesCopies || plan.erasures.length + plan.todoFiles.length > 0 ? erasureJson(plan) : undefined,
  holdingForgotten: plan.holdingForgotten?.length ? plan.holdingForgotten : undefined,
  problems: problemsIn(plan),
});
