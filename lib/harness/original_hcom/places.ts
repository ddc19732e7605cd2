/** The files in which the original hcom leaves its hooks. */
import { homeOf } from "../../system/environment.ts";
import { claudeHome } from "../claude/store.ts";
import { codexHome } from "../codex/store.ts";
import { agentFolder } from "../pi/store.ts";
import type { Place } from "../session.ts";

/**
 * The user's files, and those of the working folder, which the original used if `HCOM_DIR` was
 * there.
 */
export function hookFiles(place: Place): string[] {
  const { env, cwd } = place;
  const home = homeOf(env);
  const within = (folders: string[], ...names: string[]): string[] =>
    folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
  const usual = (name: string): string[] => [`${home}/${name}`, `${cwd}/${name}`];
  const openCode = env.OPENCODE_CONFIG_DIR ||
    `${env.XDG_CONFIG_HOME || `${home}/.config`}/opencode`;
  const files = [
    ...within([claudeHome(place), ...usual(".claude")], "settings.json", "settings.local.json"),
    ...within([codexHome(place), `${cwd}/.codex`], "hooks.json", "config.toml"),
    ...within([agentFolder(place), `${cwd}/.pi`], "extensions/hcom.ts"),
    ...within([`${env.GEMINI_CLI_HOME || home}/.gemini`, `${cwd}/.gemini`], "settings.json"),
    ...within([openCode, `${cwd}/.opencode`], "plugins/hcom.ts", "plugin/hcom.ts"),
    ...within(usual(".cursor"), "hooks.json"),
  ];
  return [...new Set(files)];
}
