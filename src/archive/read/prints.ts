import type { Generation } from '../../model/generation.ts';
import { SECOND } from '../../model/time.ts';
import { sha256 } from '../../system/digest.ts';
import type { Archive } from '../db/archive.ts';

/** A version of a task, as any archive that copied the same file would know it. */
export interface Print {
  id: string;
  print: string;
  mtime: number;
}

/** Of each version of a generation's tasks. One that it inherited has the bytes of another generation's, and gets none. */
export function printsOf(archive: Archive, { id, name }: Pick<Generation, 'id' | 'name'>): Print[] {
  const versions = archive.all<{ number: number; content: Buffer; mtime: number }>(
    'SELECT number, content, mtime FROM tasks JOIN versions USING (file_id) WHERE list_id = ? AND identity = uid',
    id,
  );
  return versions.map(({ number, content, mtime }) => ({
    id: String(number),
    print: sha256(`${name}/${number}/${Math.floor(mtime / SECOND)}/${content.toString('latin1')}`),
    mtime,
  }));
}
