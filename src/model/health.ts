/** What a daemon last wrote of itself. */
export interface Heartbeat {
  pid: number;
  procStart: string | undefined;
  claudeDir: string;
  startedAt: number;
  /** When everything on disk was last known to be in the archive. */
  capturedAt?: number;
  nextPassAt?: number;
  stopped: boolean;
  /** Lists that are polled, because the system has no more watches to give. */
  polled: number;
  captureError?: string;
  configError?: string;
}

export interface CaptureHealth {
  state: 'working' | 'failing' | 'other-directory' | 'down' | 'plugin-only' | 'never';
  daemon: Heartbeat | undefined;
  hookAt: number | undefined;
}
