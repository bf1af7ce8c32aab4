/** The form in which text is searched: without case, and with one spelling for each character. */
export const fold = (text: string): string =>
  text.normalize('NFKC').toLowerCase().toUpperCase().replaceAll('I\u0307', 'I');
