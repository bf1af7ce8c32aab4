import { unique } from '../model/collections.ts';
import { count, number } from '../model/numbers.ts';
import type { ErasureDecision } from '../model/plan.ts';
import { goes } from '../model/plan.ts';
import { explain } from '../model/reasons.ts';
import type { Backups, Imported, Repaired } from '../model/upkeep.ts';
import { FINAL_WARNING, labelOf } from './erasure.ts';
import type { Line, Screen } from './screen.ts';
import { command, heading, styled } from './screen.ts';
import { displayPath, relative, shortName } from './words.ts';

export const repairedLines = (
  screen: Screen,
  { sources, wasDamaged, setAside, tasks, ruledOut, problems }: Repaired,
): Line[] => [
  [styled('green', `The archive is repaired, and holds ${count(tasks, 'task')}.`)],
  ...sources.map((file) => `  Took in ${displayPath(screen, file)}`),
  ...ruledOut.map((name) => `  Erased what was copied of ${shortName(screen, name)} under a "delete" rule.`),
  ...setAside.map(
    (folder) => `  The damaged files are in ${displayPath(screen, folder)}, until something is next erased.`,
  ),
  ...(wasDamaged && setAside.length === 0
    ? ['  The damaged files were removed, since they may have held what was forgotten.']
    : []),
  ...(wasDamaged
    ? [
        `${problems.length > 0 ? 'What is named below could not be read. Other tasks' : 'No task is known to be lost. Tasks'} that no backup above holds may have gone without a trace.`,
        command('Transcripts may still have such tasks: ', 'taskkeeper recover'),
      ]
    : []),
  'Any pin, unpin, dismiss, assign or forget that no backup above holds may have been undone. Repeat those.',
];

export const addsOrErases = ({ lists, tasks, versions, notes, erasures, ruledOut }: Imported): boolean =>
  lists + tasks + versions + notes + ruledOut.length > 0 || erasures.some(goes);

export function importLines(screen: Screen, imported: Imported, done: boolean): Line[] {
  const { file, machine, lists, known, tasks, versions, notes, forgotten, forbidden, erasures, unpinned } = imported;
  const where = (one: ErasureDecision) =>
    `${one.task ? `#${one.task.id}` : one.file} of ${shortName(screen, labelOf(one.generation))}`;
  const group = (title: string, entries: string[]) =>
    entries.length > 0 ? ['', heading(title), ...unique(entries).map((entry) => `  ${entry}`.trimEnd())] : [];
  const erased = erasures.filter(goes).map((one) => `${where(one)}  ${one.task?.subject ?? ''}`);
  const staying = erasures
    .filter((one) => !goes(one))
    .map((one) => `${where(one)}  ${one.task?.subject ?? ''}  (${explain(one.reason)})`);
  const ruledOut = imported.ruledOut.map(({ generation }) => shortName(screen, generation.name));
  const facts = [
    `${count(tasks, 'new task')} and ${count(lists, 'new list')}; ${count(versions, 'version')} of files in all`,
    known > 0 && `${count(known, 'list')} that both archives hold`,
    notes > 0 &&
      count(
        notes,
        'record of a pin, dismissal, erasure or project',
        'records of pins, dismissals, erasures and projects',
      ),
    forgotten > 0 && `left out, since forgotten: ${count(forgotten, 'task')}`,
    forbidden > 0 && `left out, because of a "delete" rule: ${count(forbidden, 'list')}`,
  ];
  return [
    heading(`${done ? 'Imported' : 'Import'} ${displayPath(screen, file)}${machine ? `, from ${machine}` : ''}`),
    ...facts.flatMap((fact) => (fact ? `  ${fact}` : [])),
    ...group(`${done ? 'Erased' : 'Erase'} here, since forgotten on one side`, erased),
    ...group(
      `${done ? 'Erased' : 'Erase'} here what was copied under a "delete" rule that its project turns out to match`,
      ruledOut,
    ),
    ...group(`${done ? 'Unpinned' : 'Unpin'} here, since unpinned there`, unpinned),
    ...group('Forgotten on one side; a pass erases it here once it is neither on disk nor pinned', staying),
    ...group(
      'These hold carried copies of the tasks of a forgotten list, and stay until you forget them',
      imported.keepingCopies,
    ),
    ...(erased.length + ruledOut.length > 0 && !done ? ['', FINAL_WARNING] : []),
  ];
}

export const importJson = ({ erasures, ruledOut, ...counts }: Imported) => ({
  ...counts,
  erasures: [...erasures, ...ruledOut].map(({ generation, task, file, action, reason }) => ({
    name: generation.name,
    generation: generation.generation,
    task: task?.id,
    subject: task?.subject,
    file,
    action,
    code: reason.code,
  })),
});

export function backupWords(screen: Screen, { keep, files }: Backups): string {
  const [newest] = files;
  if (!newest) return keep > 0 ? 'none yet; the next pass makes one' : 'off';
  const folders = Map.groupBy(files, ({ file }) => file.slice(0, file.lastIndexOf('/')));
  const places = [...folders].map(([dir, inDir]) => `${number(inDir.length)} in ${displayPath(screen, dir)}`);
  return `${relative(screen, newest.at)}; ${places.join(', ')}`;
}

export const awayLines = (screen: Screen, { away }: Backups): Line[] =>
  away.flatMap(({ dir, cause, fix }) => [
    '',
    [styled('yellow', `The backups in ${displayPath(screen, dir)} could not be reached at the last try: ${cause}.`)],
    command('  If they are gone for good: ', fix),
  ]);
