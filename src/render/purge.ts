import { groupBy, sum, unique } from '../model/collections.ts';
import { count, number } from '../model/numbers.ts';
import type { PurgePlan } from '../model/plan.ts';
import { type Decision, removes } from '../model/plan.ts';
import { explain, problemsIn } from '../model/reasons.ts';
import { listCommand, shellCommand } from '../model/shell.ts';
import { erasureJson, erasureLines } from './erasure.ts';
import { command, heading, type Line, type Screen, type Span, styled, table } from './screen.ts';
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

function row(screen: Screen, { list }: Decision): Span[] {
  const about = list.unfinished.length > 0 ? list.unfinished.slice(0, 3).join('; ') : (list.firstSubject ?? list.state);
  const age = styled('dim', `${shortDuration(screen.now - list.activeAt)} idle`);
  return [
    shortName(screen, list.name),
    age,
    progressOf(list.progress),
    list.unfinished.length > 0 ? about : styled('dim', about),
  ];
}

const recentFirst = (decisions: readonly Decision[]) => decisions.toSorted((a, b) => b.list.activeAt - a.list.activeAt);

function unfinishedLines(screen: Screen, open: readonly Decision[], verbose: boolean): Line[] {
  const all = verbose || open.length <= FEW;
  const projects = [...groupBy(recentFirst(open), ({ list }) => projectsOf(screen, list.projects))];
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

function goingLines(screen: Screen, title: string, going: readonly Decision[], verbose: boolean): Line[] {
  if (going.length === 0) return [];
  const states = groupBy(going, ({ list }) => list.state);
  const [open = [], finished = [], empty = []] = (['open', 'finished', 'empty'] as const).map((state) =>
    states.get(state),
  );
  const rest = [...finished, ...empty];
  const parts = counted([
    [open.length, 'unfinished'],
    [finished.length, 'finished'],
    [empty.length, 'empty'],
  ]);
  const named = verbose || rest.length <= FEW ? recentFirst(rest) : [];
  return [
    '',
    [styled('bold', `${title} ${count(going.length, 'list')}`), `: ${parts}`],
    ...reasonLines(screen, going, 0),
    ...(open.length > 0 ? ['', ...unfinishedLines(screen, open, verbose)] : []),
    ...(named.length > 0
      ? [
          '',
          '  Nothing unfinished',
          ...table(
            screen,
            COLUMNS,
            named.map((one) => row(screen, one)),
            '    ',
          ),
        ]
      : []),
  ];
}

/** Counts by reason. The lists are named, up to `most` of them, unless the reason is the ordinary one. */
function reasonLines(screen: Screen, decisions: readonly Decision[], most: number): Line[] {
  // A rule has one term, and so has the period.
  const same = groupBy(decisions, ({ reason }) => {
    if ('days' in reason) return reason.rule ?? -reason.days;
    return 'from' in reason ? `/${reason.from}` : reason.code;
  });
  const groups = [...same.values()]
    .sort((a, b) => b.length - a.length)
    .map((members) => {
      const { reason } = members[0] as Decision;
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

export function planLines(screen: Screen, claudeDir: string, plan: PurgePlan, verbose: boolean): Line[] {
  const actions = groupBy(plan.decisions, ({ action }) => action);
  const [archived = [], deleted = [], kept = []] = (['archive', 'delete', 'keep'] as const).map((action) =>
    actions.get(action),
  );
  const final = deleted.length > 0 || Boolean(plan.erasure?.generations.length);
  return [
    heading(`Purge plan for ${displayPath(screen, `${claudeDir}/tasks`)}`),
    `Period: ${periodLine(screen, plan.period)}`,
    ...goingLines(screen, 'Archive and remove', archived, verbose),
    ...goingLines(screen, 'Delete, with no copy,', deleted, verbose),
    ...(plan.erasure ? erasureLines(screen, plan.erasure, verbose) : []),
    ...(kept.length > 0
      ? ['', heading(`Keep ${count(kept.length, 'list')}`), ...reasonLines(screen, kept, verbose ? Infinity : FEW)]
      : []),
    '',
    ...(archived.length > 0 ? [command('Undo at any time: ', 'taskkeeper restore LIST')] : []),
    ...(final ? [[styled('red', 'What is deleted or erased cannot be brought back.')]] : []),
  ];
}

/** One list, for `purge --interactive`. */
export const decisionLines = (screen: Screen, decision: Decision): Line[] => [
  '',
  ...table(screen, COLUMNS, [row(screen, decision)]),
  [styled('dim', [projectsOf(screen, decision.list.projects), explain(decision.reason)].filter(Boolean).join(', '))],
];

/** `planned` are the decisions that were to remove a list, as they ended. */
export function outcomeLines(screen: Screen, { erasure }: PurgePlan, planned: readonly Decision[]): Line[] {
  const gone = planned.filter(removes);
  const archived = gone.filter(({ action }) => action === 'archive');
  const kept = planned.filter((decision) => !removes(decision));
  const example = archived.find(({ list }) => list.state === 'open') ?? archived.find(({ list }) => list.holdsTasks);
  const done = [
    archived.length > 0 || gone.length === 0 ? `Archived and removed ${count(archived.length, 'list')}.` : '',
    gone.length > archived.length ? `Deleted ${count(gone.length - archived.length, 'list')}.` : '',
    erasure?.generations.length
      ? `Erased ${count(unique(erasure.generations.map(({ name }) => name)).length, 'list')} from the archive.`
      : '',
  ];
  const [project] = erasure?.project ?? [];
  return [
    [
      styled(
        'green',
        done
          .slice(erasure && gone.length === 0 && done[2] ? 2 : 0)
          .filter(Boolean)
          .join(' '),
      ),
    ],
    ...(kept.length > 0 ? [`Kept ${count(kept.length, 'list')} after all:`, ...reasonLines(screen, kept, FEW)] : []),
    ...(example ? [command('To get one back: ', listCommand('restore', shortName(screen, example.list.name)))] : []),
    ...(project
      ? [
          command(
            "Claude Code's transcripts hold the tasks too. To remove those: ",
            shellCommand('claude', 'purge', project),
          ),
        ]
      : []),
  ];
}

export const planJson = ({ period, decisions, erasure, problems }: PurgePlan) => ({
  periodDays: period.days,
  periodSource: period.source,
  lists: decisions.map(({ list, action, reason }) => ({
    name: list.name,
    action,
    reason: explain(reason),
    code: reason.code,
  })),
  erase: erasure && erasureJson(erasure),
  problems: [...problems, ...problemsIn(decisions)],
});
