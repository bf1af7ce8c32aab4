import Database from 'better-sqlite3';

/** What the archive holds of each task, as `list subject status how-it-went`, read as any SQLite client would. */
export function archivedTasks(box) {
  const db = new Database(box.archive, { fileMustExist: true });
  try {
    const sql = `SELECT trim(lists.name || ' ' || subject || ' ' || status || ' ' || coalesce(gone, ''))
      FROM tasks JOIN lists ON lists.id = tasks.list_id JOIN files ON files.id = file_id ORDER BY 1`;
    return db.prepare(sql).pluck().all();
  } finally {
    db.close();
  }
}
