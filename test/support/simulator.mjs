import fs from 'node:fs';
import { task } from './generate.mjs';

/** Changes lists as Claude Code does, file call for file call, but for its locks. `pause` runs before each change. */
export class Simulator {
  constructor(tasksDir, disk = fs, pause = () => {}) {
    Object.assign(this, { tasksDir, disk, pause });
  }

  ids(name) {
    const dir = `${this.tasksDir}/${name}`;
    const files = this.disk.existsSync(dir) ? this.disk.readdirSync(dir) : [];
    return files.flatMap((file) => (/^\d+\.json$/.test(file) ? Number.parseInt(file, 10) : [])).sort((a, b) => a - b);
  }

  read(name, id) {
    return JSON.parse(this.disk.readFileSync(`${this.tasksDir}/${name}/${id}.json`, 'utf8'));
  }

  readAll(name) {
    return this.ids(name).map((id) => this.read(name, id));
  }

  #highest(name) {
    const file = `${this.tasksDir}/${name}/.highwatermark`;
    return Math.max(this.disk.existsSync(file) ? Number(this.disk.readFileSync(file, 'utf8')) : 0, ...this.ids(name));
  }

  create(name, subject, fields) {
    this.pause();
    const [dir, id] = [`${this.tasksDir}/${name}`, this.#highest(name) + 1];
    this.disk.mkdirSync(dir, { recursive: true });
    if (!this.disk.existsSync(`${dir}/.lock`)) this.disk.writeFileSync(`${dir}/.lock`, '');
    this.disk.writeFileSync(`${dir}/${id}.json`, JSON.stringify(task(id, { subject, ...fields }), null, 2));
    return id;
  }

  update(name, id, fields) {
    this.pause();
    const file = `${this.tasksDir}/${name}/${id}.json`;
    this.disk.writeFileSync(
      `${file}.tmp.1.0123456789ab`,
      JSON.stringify({ ...this.read(name, id), ...fields }, null, 2),
    );
    this.disk.renameSync(`${file}.tmp.1.0123456789ab`, file);
  }

  delete(name, ...ids) {
    this.pause();
    this.disk.writeFileSync(`${this.tasksDir}/${name}/.highwatermark`, String(this.#highest(name)));
    for (const id of ids) this.disk.unlinkSync(`${this.tasksDir}/${name}/${id}.json`);
  }

  finish(name) {
    for (const id of this.ids(name)) this.update(name, id, { status: 'completed' });
  }

  wipe(name) {
    this.delete(name, ...this.ids(name));
  }

  sweep(name) {
    this.pause();
    this.disk.rmSync(`${this.tasksDir}/${name}`, { recursive: true, force: true });
  }
}
