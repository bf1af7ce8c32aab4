/** Under WSL, transcripts that Claude Code wrote on Windows name such projects. */
export const WINDOWS_PATH = /^([A-Za-z]:[\\/]|\\\\)/;

const comparable = (path: string) => path.replaceAll('\\', '/').toLowerCase().replace(/\/$/, '');

export function isInside(path: string, folder: string): boolean {
  if (WINDOWS_PATH.test(folder)) return `${comparable(path)}/`.startsWith(`${comparable(folder)}/`);
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** The path with the home folder written as `~`. */
export const fromHome = (path: string, home: string): string =>
  home !== '/' && isInside(path, home) ? `~${path.slice(home.length)}` : path;

export const underHome = (path: string, home: string): string => (isInside(path, '~') ? home + path.slice(1) : path);
