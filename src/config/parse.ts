import { Cron } from 'croner';
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  stripComments,
} from 'jsonc-parser';
import { messageOf } from '../model/errors.ts';
import { DEFAULTS } from './defaults.ts';
import { CONFIG_KEYS, type Config, configSchema } from './schema.ts';

const WORD_KEYS = ['kind', 'state', 'action', 'days', 'keepDays', 'forgetPurgedAfterDays'];

/** The value of a JSON tree, with keys and keywords in the schema's letter case. */
function valueIn(node: Node, key = ''): unknown {
  if (node.type === 'array') return node.children?.map((child) => valueIn(child));
  if (node.type === 'string' && WORD_KEYS.includes(key)) return node.value.toLowerCase();
  if (node.type !== 'object') return node.value;
  const fields = new Map<string, unknown>();
  for (const [name, value] of (node.children ?? []).map((property) => property.children as [Node, Node])) {
    const spelt = CONFIG_KEYS.find((known) => known.toLowerCase() === name.value.toLowerCase()) ?? name.value;
    if (fields.has(spelt)) throw new Error(`${spelt} is set twice`);
    fields.set(spelt, valueIn(value, spelt));
  }
  return Object.fromEntries(fields);
}

function checkSchedule({ schedule, timezone }: Config): void {
  // Loading croner takes longer than all the rest of the check.
  if (schedule === DEFAULTS.schedule && !timezone) return;
  const nextRun = (key: string, pattern: string) => {
    try {
      if (!new Cron(pattern, { timezone }).nextRun()) throw new Error('it never comes');
    } catch (error) {
      throw new Error(`${key} cannot be used: ${messageOf(error)}`);
    }
  };
  if (timezone) nextRun('timezone', '* * * * *');
  nextRun('schedule', schedule);
}

/** Parses JSON with comments. `given` is what the text sets, without defaults. Throws with the key and the cause. */
export function parseConfig(text: string): { config: Config; given: unknown } {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new Error(`line ${line} is not valid JSON in UTF-8 (${printParseErrorCode(errors[0].error)})`);
  }
  const given = tree ? valueIn(tree) : {};
  const result = configSchema.safeParse(given);
  if (!result.success) {
    const causes = result.error.issues.flatMap((issue) => {
      const named = (...more: string[]) => [...issue.path, ...more].join('.').replace(/\.(\d+)/g, '[$1]');
      if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => `${named(key)} is not a known key`);
      return `${named() || 'the file'} ${issue.message}`;
    });
    throw new Error(causes.join('; '));
  }
  checkSchedule(result.data);
  return { config: result.data, given };
}

/** The word, or an action that may be a slip for it. The NULs are those of a file that was saved as UTF-16. */
const mayForbidCopies = (text: string) => /\bdelete\b|action\W+(?!archive\b)\w/i.test(text.replaceAll('\0', ''));

/** The rules of an invalid config, as far as they bear on copying. Undefined where it may forbid more than they say. */
export function salvageRules(text: string): Config['rules'] | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  // In broken JSON a comment is sure to be one only where it is a whole line.
  if (errors.length > 0) return mayForbidCopies(text.replace(/^\s*\/\/.*/gm, '')) ? undefined : [];
  const withoutComments = stripComments(text, ' ');
  const rulesNode = tree && findNodeAtLocation(tree, ['rules']);
  const { offset = 0, length = 0 } = rulesNode ?? {};
  const rules = configSchema.shape.rules.safeParse(rulesNode && getNodeValue(rulesNode)).data;
  const unexplained = rules
    ? withoutComments.slice(0, offset) + withoutComments.slice(offset + length)
    : withoutComments;
  return mayForbidCopies(unexplained) ? undefined : (rules ?? []);
}
