import { asText, isRecord } from '../model/collections.ts';
import { InvalidSettings } from '../model/errors.ts';
import { fieldsIn } from '../system/files.ts';
import type { Claude } from './layout.ts';
import type { SettingsFile } from './settings.ts';
import { managedSettings, userSettings } from './settings.ts';

/** Why Claude Code does not run the hooks of a plugin from a local folder, if it does not. */
export function whyPluginIsOff(
  claude: Claude,
  plugin: { name: string; marketplace: string; dir: string },
): { cause: string; isForbidden: boolean } | undefined {
  const { sys, claudeDir } = claude;
  let settings: SettingsFile[];
  try {
    settings = [...managedSettings(claude), userSettings(claude)];
  } catch (error) {
    if (error instanceof InvalidSettings) return { cause: `${error.file} cannot be read`, isForbidden: true };
    throw error;
  }
  for (const key of ['disableAllHooks', 'allowManagedHooksOnly']) {
    const decisive = settings.find(({ fields }) => fields[key] !== undefined);
    if (decisive?.fields[key] === true) return { cause: `${key} is set in ${decisive.file}`, isForbidden: true };
  }
  const id = `${plugin.name}@${plugin.marketplace}`;
  const [enabled] = settings.flatMap(({ fields: { enabledPlugins } }) =>
    isRecord(enabledPlugins) ? (enabledPlugins[id] ?? []) : [],
  );
  if (enabled !== true)
    return { cause: `Claude Code has it ${enabled === false ? 'disabled' : 'uninstalled'}`, isForbidden: false };
  const marketplace = fieldsIn(sys.fs, `${claudeDir}/plugins/known_marketplaces.json`)[plugin.marketplace];
  const location = isRecord(marketplace) ? asText(marketplace.installLocation) : undefined;
  if (location === plugin.dir) return undefined;
  return {
    cause: location ? `Claude Code loads it from ${location}` : 'Claude Code does not know its folder',
    isForbidden: false,
  };
}
