import { count } from '../model/reasons.ts';
import type { Captured } from '../model/results.ts';
import type { Line, Screen } from './screen.ts';
import { place } from './words.ts';

export function capturedLines(screen: Screen, { lists, copied, versions, uncopied }: Captured, file: string): Line[] {
  const news =
    versions > 0 ? `Archived ${count(versions, 'file')} from ${count(copied, 'list')}` : 'Nothing new to archive';
  return [
    `${news}; ${count(lists, 'list')} checked. The archive is ${place(screen, file)}.`,
    ...(uncopied > 0 ? [`Not copied, because of a "delete" rule: ${count(uncopied, 'list')}.`] : []),
  ];
}
