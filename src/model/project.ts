export const isInside = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

/** The path with the home folder written as `~`. */
export const fromHome = (path: string, home: string): string =>
  home !== '/' && isInside(path, home) ? `~${path.slice(home.length)}` : path;

export const underHome = (path: string, home: string): string => (isInside(path, '~') ? home + path.slice(1) : path);
