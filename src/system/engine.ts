import v8 from 'node:v8';

const FLAGS = {
  // Inlining makes the optimiser work longer than a command runs, and a small nursery is collected too often.
  command: ['--no-turbo-inlining', '--semi-space-growth-factor=16'],
  // The daemon's garbage is short-lived, and V8 would otherwise hold tens of megabytes for it.
  daemon: ['--no-turbo-inlining', '--semi-space-growth-factor=1'],
};

/** Sets V8 up for a kind of work. Modules that load after this compile more slowly, so call it late. */
export function tuneEngine(work: keyof typeof FLAGS): void {
  for (const flag of FLAGS[work]) v8.setFlagsFromString(flag);
}
