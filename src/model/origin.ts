import { unique } from './collections.ts';

/** Where a list comes from. A shared list has several projects and sessions. */
export interface Origin {
  projects: readonly string[];
  sessions: readonly string[];
  /** Empty where the transcript was read and has none; undefined where none has been read. */
  title?: string | undefined;
  /** The git worktrees that its sessions ran in. `projects` has their repositories in their place. */
  worktrees?: readonly string[] | undefined;
  /** Those of `projects` that nothing has looked into yet, and that may turn out to be worktrees. */
  unlocated?: readonly string[] | undefined;
  /** When the user set its projects. No evidence adds to those. */
  assignedAt?: number | undefined;
  /** For a named list: what the transcripts held at this time has been searched for its sessions. */
  linkedUpTo?: number | undefined;
  /** Its title was taken by a release that also took prompts. */
  titleUnchecked?: boolean | undefined;
}

export const UNKNOWN_ORIGIN: Origin = { projects: [], sessions: [] };

/** The origin of sessions that started in these folders. */
export const startedIn = (folders: readonly string[], sessions: readonly string[] = []): Origin => ({
  projects: unique(folders),
  sessions,
  unlocated: folders,
});

export const assignedTo = (
  projects: readonly string[],
  { sessions, title, linkedUpTo, titleUnchecked, assignedAt = 0 }: Origin,
  at: number,
): Origin => ({
  projects: unique(projects),
  sessions,
  title,
  linkedUpTo,
  titleUnchecked,
  assignedAt: Math.max(at, assignedAt + 1),
});

export const withoutProjects = ({ sessions, title, linkedUpTo }: Origin): Origin => ({
  projects: [],
  sessions,
  title,
  linkedUpTo,
});

const unlessEmpty = (paths: string[]) => (paths.length > 0 ? paths : undefined);

function mergedProjects(
  known: Origin,
  found: Origin,
): Pick<Origin, 'projects' | 'worktrees' | 'unlocated' | 'assignedAt'> {
  const later = (found.assignedAt ?? 0) > (known.assignedAt ?? 0) ? found : known;
  if (later.assignedAt) return { projects: later.projects, assignedAt: later.assignedAt };
  const worktrees = unique(known.worktrees ?? [], found.worktrees ?? []);
  const projects = unique(known.projects, found.projects).filter((folder) => !worktrees.includes(folder));
  const isLocatedBy = (origin: Origin, folder: string) =>
    origin.projects.includes(folder) && !origin.unlocated?.includes(folder);
  const unlocated = projects.filter((folder) => !isLocatedBy(known, folder) && !isLocatedBy(found, folder));
  return { projects, worktrees: unlessEmpty(worktrees), unlocated: unlessEmpty(unlocated) };
}

/** All that two origins say. What is once known is never lost, though its evidence goes. */
export function mergeOrigins(known: Origin, found: Origin): Origin {
  const { projects, worktrees, unlocated, assignedAt } = mergedProjects(known, found);
  return {
    projects,
    sessions: unique(known.sessions, found.sessions),
    title: found.title || (known.title ?? found.title),
    worktrees,
    unlocated,
    assignedAt,
    linkedUpTo: Math.max(known.linkedUpTo ?? 0, found.linkedUpTo ?? 0) || undefined,
    titleUnchecked: known.titleUnchecked,
  };
}

/** The origin with each worktree replaced by its repository. */
export function located(origin: Origin, repositoryOf: (folder: string) => string | undefined): Origin {
  if (!origin.unlocated?.length) return origin;
  const repositories = new Map(origin.unlocated.map((folder) => [folder, repositoryOf(folder)]));
  const worktrees = origin.unlocated.filter((folder) => repositories.get(folder) !== undefined);
  return {
    ...origin,
    projects: unique(origin.projects.map((folder) => repositories.get(folder) ?? folder)),
    worktrees: unlessEmpty(unique(origin.worktrees ?? [], worktrees)),
    unlocated: undefined,
  };
}

/** Whether a rule on projects can be tested on it yet. */
export const isProjectKnown = ({ projects, unlocated }: Origin): boolean => projects.length > 0 && !unlocated?.length;

/** Whether an origin has a session's project already. Its transcript may name that by a path from before a move. */
export const hasPlaced = ({ projects, sessions }: Origin, session: string): boolean =>
  projects.length > 0 && sessions.includes(session);

/** Whether two origins have a project in common, one of them perhaps by the path of a worktree that the first has located. */
export const sharesProject = ({ projects, worktrees = [] }: Origin, other: Origin): boolean =>
  [...projects, ...worktrees].some((folder) => other.projects.includes(folder));

/**
 * Whether an origin that was found out afresh has put the sessions of a recorded one in other projects. Its evidence was
 * poorer: a worktree has gone since, or a transcript has a path from before a move.
 */
export const misplaces = (afresh: Origin, recorded: Origin): boolean =>
  !afresh.assignedAt &&
  afresh.projects.length > 0 &&
  isProjectKnown(recorded) &&
  !sharesProject(afresh, recorded) &&
  afresh.sessions.every((session) => recorded.sessions.includes(session));
