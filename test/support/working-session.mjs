import { Transcript } from './generate.mjs';

/** A session that changes a list and logs each call in its transcript, at the time of the write. */
export class WorkingSession {
  constructor({ client, claude, disk }, id, project, list = id) {
    Object.assign(this, { client, claude, disk, id, list });
    this.transcript = new Transcript(id, project, Date.now() - 60_000);
  }

  #log(call) {
    this.transcript.at = Date.now() - 2000;
    call(this.transcript);
    this.file = this.transcript.save(this.claude, undefined, this.disk);
    return this;
  }

  create(subject, description = `About ${subject}`) {
    const id = this.client.create(this.list, subject, { description });
    return this.#log((transcript) => transcript.create(id, subject, { description }));
  }

  update(id, fields) {
    if (fields.status === 'deleted') this.client.delete(this.list, id);
    else this.client.update(this.list, id, fields);
    return this.#log((transcript) => transcript.update(id, fields));
  }

  title(text) {
    return this.#log((transcript) => transcript.title(text));
  }

  finish() {
    for (const id of this.client.ids(this.list)) this.update(id, { status: 'completed' });
    return this;
  }
}
