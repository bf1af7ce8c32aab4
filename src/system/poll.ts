import { setTimeout as sleep } from 'node:timers/promises';

/** Tries until `attempt` gives something. Undefined where `timeout` passes first, or `signal` asks to stop. */
export async function poll<T>(
  attempt: () => Promise<T | undefined | false> | T | undefined | false,
  { every, timeout, signal }: { every: number; timeout: number; signal?: AbortSignal | undefined },
): Promise<T | undefined> {
  for (let waited = 0; waited <= timeout && !signal?.aborted; waited += every) {
    const result = await attempt();
    if (result) return result;
    await sleep(every);
  }
  return undefined;
}
