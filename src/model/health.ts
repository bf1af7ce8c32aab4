/** What a daemon last wrote of itself. */
export interface Heartbeat {
  pid: number;
  procStart?: string | undefined;
  /** The format of the archive that it writes. Unset before format 3. */
  format?: number | undefined;
  claudeDir: string;
  startedAt: number;
  /** When everything on disk was last known to be in the archive. */
  capturedAt?: number | undefined;
  nextPassAt?: number | undefined;
  stopped: boolean;
  /** Lists that are polled, because the system has no more watches to give. */
  polled: number;
  captureError?: string | undefined;
  configError?: string | undefined;
}

/** One reason why tasks are not safe. It names files and lists, and holds no task text. */
export interface Weakness {
  check: 'capture' | 'keeping-up' | 'passes' | 'archive';
  cause: string;
  /** The command that fixes it, ready for a shell. */
  fix: string;
}

export interface Capturers {
  state: 'working' | 'failing' | 'other-directory' | 'down' | 'plugin-only' | 'never';
  daemon: Heartbeat | undefined;
}

/** The one verdict. Tasks are protected where it has no problems. */
export interface Protection extends Capturers {
  problems: Weakness[];
  hookAt: number | undefined;
}

export const isProtected = ({ problems }: Protection): boolean => problems.length === 0;

/** What the `notify` command gets on stdin. */
export interface Notice {
  event: 'unprotected' | 'protected' | 'held';
  message: string;
  claudeDir: string;
  problems: Weakness[];
}
