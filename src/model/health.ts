import * as z from 'zod/mini';

/** What a daemon last wrote of itself. */
export const heartbeatSchema = z.object({
  pid: z.int().check(z.positive()),
  procStart: z.optional(z.string()),
  claudeDir: z.string(),
  startedAt: z.number(),
  /** When everything on disk was last known to be in the archive. */
  capturedAt: z.optional(z.number()),
  nextPassAt: z.optional(z.number()),
  stopped: z.boolean(),
  /** Lists that are polled, because the system has no more watches to give. */
  polled: z.number(),
  captureError: z.optional(z.string()),
  configError: z.optional(z.string()),
});

export type Heartbeat = z.output<typeof heartbeatSchema>;

export interface CaptureHealth {
  state: 'working' | 'failing' | 'other-directory' | 'down' | 'plugin-only' | 'never';
  daemon: Heartbeat | undefined;
  hookAt: number | undefined;
}
