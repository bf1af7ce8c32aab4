// The least that any check of unchanged lists costs in Node: the names from the archive, and one lstat for each.
//
//   node floor.cjs ARCHIVE TASKS_DIR
const fs = require('node:fs');
const Database = require('better-sqlite3');

const [archive, tasks] = process.argv.slice(2);
const rows = new Database(archive).prepare('SELECT name, stamp FROM lists WHERE left_at IS NULL').raw().all();
fs.readdirSync(tasks);
for (const [name, stamp] of rows) {
  fs.lstatSync(`${tasks}/${name}`);
  for (const file of stamp.split('//').slice(1)) fs.lstatSync(`${tasks}/${name}/${file.slice(0, file.indexOf('/'))}`);
}
