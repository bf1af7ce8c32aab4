import { hash } from 'node:crypto';

export const sha256 = (text: string): string => hash('sha256', text);

/** Eight hex digits (FNV-1a) that tell names apart, for the start-up path, which cannot afford to load `node:crypto`. */
export function shortHash(text: string): string {
  const sum = Buffer.from(text).reduce((sofar, byte) => Math.imul(sofar ^ byte, 0x01000193), 0x811c9dc5);
  return (sum >>> 0).toString(16).padStart(8, '0');
}
