export const DEFAULT_PERIOD_DAYS = 30;

/** The config where there is no file. Apart from the schema, so that a run without one never loads the validator. */
export const DEFAULTS = {
  rules: [],
  maxUnattendedDeletes: 25,
  schedule: '0 * * * *',
  reportDays: 90,
  autoRecover: true,
  resume: 'offer' as const,
  backup: { keep: 3 },
  archive: { forgetPurgedAfterDays: 30 },
};
