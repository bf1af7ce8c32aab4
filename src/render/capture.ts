import type { Captured } from '../model/capture.ts';
import { count } from '../model/numbers.ts';
import type { Line, Screen } from './screen.ts';
import { displayPath } from './words.ts';

export function capturedLines(
  screen: Screen,
  { lists, copied, versions, uncopied, erased }: Captured & { erased: number },
  file: string,
): Line[] {
  const news =
    versions > 0 ? `Archived ${count(versions, 'file')} from ${count(copied, 'list')}` : 'Nothing new to archive';
  return [
    `${news}; ${count(lists, 'list')} checked. The archive is ${displayPath(screen, file)}.`,
    ...(uncopied > 0 ? [`Not copied, because of a "delete" rule: ${count(uncopied, 'list')}.`] : []),
    ...(erased > 0 ? [`Erased the copies of ${count(erased, 'list')} that turned out to match a "delete" rule.`] : []),
  ];
}
