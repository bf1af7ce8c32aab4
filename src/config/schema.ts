import * as z from 'zod/mini';
import { GLOB_LIMIT, isGlob, isWithinLimit } from '../model/glob.ts';
import { STATES } from '../model/list.ts';
import { KINDS } from '../model/list-name.ts';
import { RULE_ACTIONS } from '../model/policy.ts';
import { WINDOWS_PATH } from '../model/project.ts';
import { DEFAULTS } from './defaults.ts';

const optional = <T extends z.ZodMiniType>(schema: T, description: string) =>
  z.optional(schema).check(z.describe(description));

const preset = <T extends z.ZodMiniType>(schema: T, value: z.core.util.NoUndefined<z.output<T>>, description: string) =>
  z._default(schema, value).check(z.describe(description));

const wholeNumber = (least: number, error = `must be a whole number of ${least} or more`) =>
  z.int({ error }).check(z.minimum(least, { error }));

const days = (least: number) => {
  const error = `must be a whole number of ${least} or more, or "forever"`;
  return z.union([wholeNumber(least, error), z.literal('forever')], { error });
};

const text = z.string({ error: 'must be text' }).check(z.minLength(1, { error: 'must not be empty' }));
const oneOf = <const T extends readonly string[]>(words: T) =>
  z.enum(words, { error: `must be one of ${words.join(', ')}` });
const FROM_THE_TOP = /^(\/|~\/|~$)/;
const NOT_FROM_THE_TOP = { error: 'must be an absolute path, or start with ~/' };
const AN_OBJECT = { error: 'must be an object' };

const rule = z
  .strictObject(
    {
      name: optional(
        text.check(z.trim(), z.refine(isWithinLimit, { error: GLOB_LIMIT })),
        'A glob for the name of the list.',
      ),
      kind: optional(oneOf(KINDS), 'The kind of list.'),
      project: optional(
        text.check(
          z.trim(),
          z.regex(new RegExp(`${FROM_THE_TOP.source}|${WINDOWS_PATH.source}`), NOT_FROM_THE_TOP),
          z.refine((path) => !isGlob(path) || isWithinLimit(path), { error: GLOB_LIMIT }),
        ),
        'A project folder, or a glob for some; its subfolders and worktrees count too.',
      ),
      state: optional(oneOf(STATES), 'The state of the list.'),
      days: optional(days(0), 'How long a matching list stays on disk. Default: the period.'),
      action: preset(oneOf(RULE_ACTIONS), 'archive', '"delete" keeps no copy.'),
    },
    AN_OBJECT,
  )
  .check(
    z.refine(({ action, state }) => action !== 'delete' || state === undefined, {
      path: ['state'],
      error: 'cannot be used in a "delete" rule, since a list is copied long before it reaches its last state',
    }),
  );

const archive = z.strictObject(
  {
    keepDays: optional(days(1), 'Forget a list this long after it left the disk. Default: never.'),
    forgetPurgedAfterDays: preset(
      days(0),
      DEFAULTS.archive.forgetPurgedAfterDays,
      'Forget a list this long after "claude purge" was seen to have removed it.',
    ),
  },
  AN_OBJECT,
);

const backup = z.strictObject(
  {
    keep: preset(wholeNumber(0), DEFAULTS.backup.keep, 'How many daily backups are kept; 0 for none.'),
    dir: optional(
      text.check(z.trim(), z.regex(FROM_THE_TOP, NOT_FROM_THE_TOP)),
      'Where they are kept. Default: "backups" in the data directory.',
    ),
  },
  AN_OBJECT,
);

const A_COMMAND = { error: 'must be an array of words, the program first' };

export const configSchema = z.strictObject(
  {
    $schema: z.optional(text),
    cleanupPeriodDays: optional(
      wholeNumber(1),
      "How long a list stays on disk. Default: Claude Code's setting, or 30.",
    ),
    rules: preset(z.array(rule, { error: 'must be an array of rules' }), [], 'The first rule that matches applies.'),
    maxUnattendedDeletes: preset(
      wholeNumber(0),
      DEFAULTS.maxUnattendedDeletes,
      'A pass that would delete or erase more lists with tasks than this holds them all for "taskkeeper purge".',
    ),
    schedule: preset(text, DEFAULTS.schedule, "A cron pattern for the daemon's passes."),
    timezone: optional(text, "An IANA time zone for the schedule. Default: the machine's."),
    reportDays: preset(wholeNumber(1), DEFAULTS.reportDays, 'How long the record of each pass is kept.'),
    autoRecover: preset(
      z.boolean({ error: 'must be true or false' }),
      DEFAULTS.autoRecover,
      'Each pass recovers the tasks that capture has missed, from transcripts.',
    ),
    resume: preset(
      oneOf(['offer', 'auto', 'off']),
      DEFAULTS.resume,
      'What the start of a session does about open tasks that were left: offer them, carry them after a clear or a fork, or nothing.',
    ),
    notify: optional(
      z.array(text, A_COMMAND).check(z.minLength(1, A_COMMAND)),
      'A command that gets a JSON event on stdin when protection is lost or regained, or a pass holds something back.',
    ),
    backup: preset(backup, DEFAULTS.backup, 'Backups of the archive.'),
    archive: preset(archive, DEFAULTS.archive, 'What takes data out of the archive.'),
  },
  AN_OBJECT,
);

export type Config = z.output<typeof configSchema>;

/** Every key that the config may hold, at any depth. */
export const CONFIG_KEYS = [configSchema, rule, archive, backup].flatMap((schema) => Object.keys(schema.shape));
