import path from 'node:path';
import { keepProjectErased } from '../../archive/notes/forgotten.ts';
import { allBindings, type Binding, bind } from '../../archive/notes/sessions.ts';
import { changeOrigin } from '../../archive/rows/origins.ts';
import { unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import type { Generation } from '../../model/generation.ts';
import { defaultGeneration } from '../../model/generation.ts';
import type { InspectedList } from '../../model/list.ts';
import type { Origin } from '../../model/origin.ts';
import { assignedTo, startedIn } from '../../model/origin.ts';
import type { ErasureDecision } from '../../model/plan.ts';
import { isInside } from '../../model/project.ts';
import { splitGeneration } from '../../policy/choose-names.ts';
import { mayCopy } from '../../policy/rules.ts';
import { matchesFilter } from '../../policy/select.ts';
import { capture } from '../capture/capture.ts';
import { eraseForbiddenCopies } from '../capture/catch-up.ts';
import type { Context } from '../context.ts';
import { forbiddenCopies } from '../erasure/forbidden-copies.ts';
import { rulesOf } from '../retention/policy-in-force.ts';
import { chooseLists } from './catalog.ts';
import { Origins } from './origins.ts';
import type { Selection } from './selection.ts';
import { chooseRecords, knownNames } from './selection.ts';

export interface Assignment {
  project: string;
  names: string[];
  onDisk: string[];
  generations: Generation[];
  projectsOf(origin: Origin): readonly string[];
  /** Where it follows a whole project that has moved: its sessions, as they are to be noted. */
  sessions: { binding: Binding; from: string }[];
  /** The lists that a `delete` rule matches from then on. */
  forbidden: string[];
  /** The copies that were made under that rule while the project was not known. */
  erasures: ErasureDecision[];
}

/** Where a folder is after its project has moved. What is not in the project stays where it is. */
function afterMove(folder: string, from: readonly string[], to: string): string {
  const old = from.find((candidate) => isInside(folder, candidate));
  return old === undefined ? folder : path.join(to, path.relative(old, folder));
}

/** The sessions of a project that has moved, in their new folders. Their transcripts go on naming the old ones. */
function movedSessions(ctx: Context, from: readonly string[], to: string): Assignment['sessions'] {
  const origins = new Origins(ctx);
  const noted = new Map(allBindings(ctx.archive).map((binding) => [binding.session, binding]));
  return unique([...noted.keys()], origins.sessionsWithTranscripts).flatMap((session) => {
    const [folder = ''] = origins.foldersOf(session);
    const binding = {
      session,
      list: '',
      seenAt: ctx.sys.now(),
      ...noted.get(session),
      assignedAt: ctx.sys.now(),
      project: afterMove(folder, from, to),
    };
    return binding.project === folder ? [] : { binding, from: folder };
  });
}

/** A name means its list on disk, or else its default generation. Its earlier lives in other projects stay in those. */
function withoutOtherProjects(generations: readonly Generation[], onDisk: readonly InspectedList[]): Generation[] {
  const listsOnDisk = new Map(onDisk.map((list) => [list.name, list]));
  return [...Map.groupBy(generations, ({ name }) => name)].flatMap(([name, lives]) => {
    const meant = listsOnDisk.get(name) ?? (defaultGeneration(lives) as Generation);
    return lives.filter(
      ({ leftAt, projects }) => leftAt === undefined || projects.every((project) => meant.projects.includes(project)),
    );
  });
}

/** Works out what `assign` changes. With `--project`, it moves that project, and leaves a list's other projects alone. */
export function planAssignment(ctx: Context, project: string, selection: Selection): Assignment {
  const movedFrom = selection.project;
  const projectsOf = ({ projects }: Origin) =>
    movedFrom ? projects.map((folder) => afterMove(folder, movedFrom, project)) : [project];
  const isWholeProject = !selection.patterns?.length && !selection.kind && !selection.state;
  const known = knownNames(ctx);
  const bareNames = selection.patterns?.filter((text) => splitGeneration(text, known).generation === undefined);
  const onDisk =
    selection.patterns?.length && !bareNames?.length
      ? []
      : chooseLists(ctx, { ...selection, patterns: bareNames }).flatMap(({ disk }) =>
          disk && matchesFilter(disk, selection) ? disk : [],
        );
  const chosen = chooseRecords(ctx, selection);
  const generations = movedFrom ? chosen : withoutOtherProjects(chosen, onDisk);
  const assigned = generations.map((generation) => ({
    ...generation,
    ...assignedTo(projectsOf(generation), generation, ctx.sys.now()),
    worktrees: undefined,
  }));
  const rules = rulesOf(ctx);
  const afterwards = [
    ...assigned,
    ...onDisk.map(({ name, origin }) => ({ name, ...assignedTo(projectsOf(origin), origin, ctx.sys.now()) })),
  ];
  return {
    project,
    names: unique(afterwards.map(({ name }) => name)),
    generations,
    projectsOf,
    sessions: movedFrom && isWholeProject ? movedSessions(ctx, movedFrom, project) : [],
    forbidden: unique(afterwards.flatMap((list) => (mayCopy(list.name, list, rules) ? [] : list.name))),
    erasures: forbiddenCopies(ctx, rules, assigned),
    onDisk: onDisk.map(({ name }) => name),
  };
}

/** Sets the projects, for good. A list on disk is captured with its new project, so that a rule on that holds at once. */
export async function assign(
  ctx: Context,
  { generations, onDisk, projectsOf, sessions }: Assignment,
): Promise<Problem[]> {
  const { archive } = ctx;
  const reassigned = (origin: Origin) => assignedTo(projectsOf(origin), origin, ctx.sys.now());
  const recorded = new Set(generations.flatMap(({ name, leftAt }) => (leftAt === undefined ? name : [])));
  const { problems } = await capture(ctx, {
    names: onDisk.filter((name) => !recorded.has(name)),
    withOrigin(origin) {
      keepProjectErased(archive, origin);
      return reassigned(origin);
    },
  });
  archive.write(() => {
    for (const generation of generations) {
      keepProjectErased(archive, generation);
      changeOrigin(archive, generation.id, reassigned);
    }
    for (const { binding, from } of sessions) {
      keepProjectErased(archive, startedIn([from], [binding.session]));
      bind(archive, binding);
    }
  });
  return [...problems, ...(await eraseForbiddenCopies(ctx)).problems];
}
