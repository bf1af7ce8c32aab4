import { fold } from '../../model/fold.ts';
import type { Matches, TaskQuery } from '../../model/search.ts';
import { wordsOf } from '../../model/search.ts';
import type { Closed } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';
import { CLOSED, STILL_WANTED, UNFINISHED } from '../rows/open-tasks.ts';

/** The generations whose title holds a word. SQL cannot fold, so it only leaves out the ASCII titles that do not. */
function titledWith(archive: Archive, word: string): number[] {
  const rows = archive.rows<[number, string]>(
    'id, title',
    "lists WHERE title != '' AND (instr(upper(title), ?) OR length(title) != length(CAST(title AS BLOB)))",
    word,
  );
  return rows.flatMap(([id, title]) => (fold(title).includes(word) ? id : []));
}

/** So that memory does not grow with the size of the tasks. */
const SHOWN_SUBJECT = "iif(length(subject) > 1000, substr(subject, 1, 1000) || '…', subject)";

const IS_OPEN = `(${UNFINISHED} AND (SELECT ${STILL_WANTED} FROM files WHERE id = file_id))`;

const COLUMNS = `file_id, list_id, number, status, CAST(changed_at AS INTEGER), ${SHOWN_SUBJECT}, ${CLOSED}`;

type Cells = [
  handle: number,
  listId: number,
  number: number,
  status: string,
  changedAt: number,
  subject: string,
  closed: Closed | null,
  total?: number,
];

/** The newest of some tasks, each with the `total` of all, from one scan. */
const newestOf = (tasks: string, limit: number) =>
  `(WITH hits AS MATERIALIZED (SELECT file_id, list_id, number, changed_at FROM ${tasks})
    SELECT file_id, (SELECT count(*) FROM hits) AS total FROM hits
    ORDER BY CAST(changed_at AS INTEGER) DESC, list_id, number LIMIT ${limit}) JOIN tasks USING (file_id)`;

/** The tasks that match, newest first, from the index alone. `taskAt` reads the rest of one. */
export function findTasks(archive: Archive, query: TaskQuery, limit?: number): Pick<Matches, 'found' | 'total'> {
  const { status = [], since, until } = query;
  const conditions = ['true'];
  const values: unknown[] = [];
  const add = (condition: string, ...more: unknown[]) => conditions.push(condition) && values.push(...more);
  if (since !== undefined) add('changed_at >= ?', since);
  if (until !== undefined) add('changed_at < ?', until);
  if (status.length > 0)
    add(`(status IN (${status.map(() => '?')})${status.includes('open') ? ` OR ${IS_OPEN}` : ''})`, ...status);
  for (const word of wordsOf(query)) {
    const titled = titledWith(archive, word);
    if (titled.length === 0) add('instr(folded, ?)', word);
    else add(`(instr(folded, ?) OR list_id ${AMONG})`, word, JSON.stringify(titled));
  }
  const matching = `tasks WHERE ${conditions.join(' AND ')}`;
  const rows =
    limit === undefined
      ? archive.rows<Cells>(COLUMNS, matching, ...values)
      : archive.rows<Cells>(`${COLUMNS}, total`, newestOf(matching, limit), ...values);
  const found = rows
    .map(([handle, listId, number, status, changedAt, subject, closed]) => ({
      handle,
      listId,
      number,
      status,
      changedAt,
      subject,
      closed: closed ?? undefined,
    }))
    .sort((a, b) => b.changedAt - a.changedAt || a.listId - b.listId || a.number - b.number);
  return { found, total: rows[0]?.[7] ?? found.length };
}
