import { createHash } from 'node:crypto';

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Eight hex digits (FNV-1a) that tell names apart, for the start-up path, which cannot afford to load `node:crypto`. */
export function shortHash(text: string): string {
  const hash = Buffer.from(text).reduce((sofar, byte) => Math.imul(sofar ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
