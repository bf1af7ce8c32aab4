import v8 from 'node:v8';

const FLAGS = {
  // Inlining makes the optimiser work longer than a command runs, and a small nursery is collected too often. A large
  // heap would otherwise grow to four times what is alive.
  command: ['--no-turbo-inlining', '--semi-space-growth-factor=16', '--heap-growing-percent=20'],
  // The daemon waits on the disk, and V8 would otherwise hold tens of megabytes for garbage and for its optimiser.
  daemon: ['--no-turbofan', '--optimize-for-size', '--semi-space-growth-factor=1'],
};

/** Sets V8 up for a kind of work. Modules that load after this compile more slowly, so call it late. */
export function tuneEngine(work: keyof typeof FLAGS): void {
  for (const flag of FLAGS[work]) v8.setFlagsFromString(flag);
}
