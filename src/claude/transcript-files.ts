import { asText } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import { ABSENT, ignoringErrors, problemWith } from '../model/errors.ts';
import { sessionOf } from '../model/list-name.ts';
import { isInside } from '../model/project.ts';
import { fieldsIn } from '../system/files.ts';
import type { Files } from '../system/system.ts';
import type { Claude } from './layout.ts';

/** Also an earlier transcript that was set aside, as `<session>.orphaned-….jsonl` or `<session>.jsonl.superseded-…`. */
const TRANSCRIPT = /\.jsonl(\.superseded-[^/]*)?$/;

const sessionNaming = (name: string) => sessionOf(name.slice(0, 36));

/**
 * The paths of the transcripts, wherever they lie under `projects/`: those of sessions, or with `deep` those of subagents
 * too. Links are followed, each once. A folder that cannot be listed is added to `problems`.
 */
export function transcriptPaths({ sys: { fs }, claudeDir }: Claude, deep: boolean, problems: Problem[] = []): string[] {
  const root = `${claudeDir}/projects`;
  const paths: string[] = [];
  const followed = new Set<string>();
  const follow = (link: string) => {
    const real = ignoringErrors([...ABSENT, 'ELOOP'], () => fs.realpathSync(link));
    const realRoot = fs.realpathSync(root);
    const isNew = real !== undefined && !followed.has(real) && !isInside(real, realRoot) && !isInside(realRoot, real);
    return isNew && followed.add(real) ? fs.statSync(real) : undefined;
  };
  const walk = (dir: string) => {
    try {
      for (const entry of ignoringErrors(['ENOENT'], () => fs.readdirSync(dir, { withFileTypes: true })) ?? []) {
        const path = `${dir}/${entry.name}`;
        // A link further down, such as to a project's notes, may lead anywhere.
        const found = entry.isSymbolicLink() && (dir === root || TRANSCRIPT.test(entry.name)) ? follow(path) : entry;
        if (found?.isFile() && TRANSCRIPT.test(entry.name)) paths.push(path);
        else if (found?.isDirectory() && (deep || dir === root || !sessionNaming(entry.name))) walk(path);
      }
    } catch (error) {
      problems.push(problemWith(dir, error));
    }
  };
  walk(root);
  return paths;
}

export const transcriptName = (path: string): string => path.slice(path.lastIndexOf('/') + 1).replace(TRANSCRIPT, '');

/** Whose transcript a path is. Where it does not name the session, only the rows do. */
export function ownerByPath(
  { claudeDir }: Claude,
  path: string,
): { session: string | undefined; agent: string | undefined } {
  const name = transcriptName(path);
  const folders = path.slice(claudeDir.length).split('/').slice(3, -1);
  const agent = name.startsWith('agent-')
    ? name.slice('agent-'.length)
    : folders.includes('subagents')
      ? name
      : undefined;
  return { session: agent === undefined ? sessionNaming(name) : folders.find(sessionNaming), agent };
}

/** The team of a teammate in its lead's process, which only the file beside its transcript names. */
export const teamOfAgent = (fs: Files, path: string): string | undefined =>
  asText(fieldsIn(fs, path.replace(TRANSCRIPT, '.meta.json')).teamName);
