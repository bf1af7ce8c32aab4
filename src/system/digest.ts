export function sha256(text: string): string {
  // Loaded on first use: the module takes several milliseconds, and most commands never hash.
  return (require('node:crypto') as typeof import('node:crypto')).createHash('sha256').update(text).digest('hex');
}
