/** Translates the portable options of `hcn` into Pi's flags. */
import { homeOf } from "../../system/environment.ts";
import { exists, readObject } from "../../system/files.ts";
import { resolve } from "../../system/paths.ts";
import { refuse } from "../../system/refusal.ts";
import { visibleLine } from "../../system/text.ts";
import { listed, splitForeign } from "../options.ts";
import { assertNoToolFlag, fixed, type Portable, type Row, type Setting } from "../portable.ts";
import type { Place } from "../session.ts";
import { GRAMMAR } from "./grammar.ts";
import { READ_TOOLS } from "./limits.ts";
import { recordedTools } from "./sessions.ts";
import { agentFolder } from "./store.ts";

const SHELL = ["bash", "powershell"];

/** As `exists`, but false for text that cannot be a path, such as one that is too long. */
function isThere(path: string): boolean {
  try {
    return exists(path);
  } catch {
    return false;
  }
}

/** Refuses native arguments that have one of these flags too, because Pi keeps only the last. */
function assertNotRepeated(flags: string, { passthrough }: Setting): void {
  assertNoToolFlag(splitForeign(GRAMMAR, passthrough).filter(([name]) => listed(flags, name)));
}

/**
 * Tells which tools the run would have with no option. `--tools` can turn on a tool that the
 * `defaultTools` of Pi's settings leave off, so those settings are read here.
 */
function usual({ saved, place }: Setting): (tool: string) => boolean {
  const recorded = saved && (saved.tools ?? recordedTools(saved));
  if (recorded) return (tool) => recorded.includes(tool);
  const lists = [agentFolder(place), `${place.cwd}/.pi`]
    .map((folder) => readObject(`${folder}/settings.json`)?.defaultTools).filter(Array.isArray);
  const allows = (list: string[], tool: string): boolean =>
    list.length > 0 && list.every((entry) => /^[+-]/.test(entry))
      ? !list.includes(`-${tool}`)
      : list.includes(tool) || list.includes(`+${tool}`);
  return (tool) => lists.every((list) => allows(list, tool));
}

function promptRow(flag: string): Row<string> {
  return {
    native(text, { place, saved }) {
      const isPath = [place.cwd, saved?.cwd ?? place.cwd]
        .some((folder) => isThere(text.startsWith("/") ? text : `${folder}/${text}`));
      if (!isPath && !/^--?([A-Za-z]|$)/.test(text)) return { args: [flag, text] };
      const mistakenFor = isPath ? "path" : "flag";
      throw refuse(
        "invalid-option-value",
        `Pi could take the text of ${flag} for a ${mistakenFor}. Start it with another word.`,
      );
    },
  };
}

/**
 * Finds one of the user's skills. A project's are left out, as Pi loads a path with no check of
 * trust.
 */
function skillPath(skill: string, place: Place): string {
  const folders = [`${agentFolder(place)}/skills`, `${homeOf(place.env)}/.agents/skills`];
  const path = folders.map((folder) => resolve(folder, skill)).find((path) => isThere(path));
  if (path) return path;
  throw refuse(
    "invalid-option-value",
    `There is no skill ${visibleLine(skill)}. Name a folder in ${
      folders.join(" or ")
    }, or give an absolute path.`,
  );
}

export const portable: Portable = {
  tools: {
    names: {
      read: ["read"],
      write: ["write"],
      edit: ["edit"],
      shell: SHELL,
      grep: ["grep"],
      glob: ["find"],
      list: ["ls"],
    },
    readOnly: READ_TOOLS,
    usual,
    native(tools, setting) {
      assertNotRepeated("--tools -t --exclude-tools -xt", setting);
      // `--no-tools` gives way to a `--tools` that the command already has.
      if (tools.length === 0) return { args: ["--exclude-tools", "*", "--no-mcp"] };
      const hasMcp = tools.some((tool) => tool.startsWith("mcp__"));
      return { args: ["--tools", tools.join(), ...(hasMcp ? [] : ["--no-mcp"])] };
    },
  },
  excludeTools: {
    native(tools, setting) {
      assertNotRepeated("--exclude-tools -xt", setting);
      return { args: ["--exclude-tools", tools.join()] };
    },
  },
  write: { excludes: ["write", "edit"] },
  shell: { excludes: SHELL },
  noTools: { ...fixed("--no-tools", "--no-mcp"), excludes: ["*"] },
  systemPrompt: promptRow("--system-prompt"),
  appendSystemPrompt: promptRow("--append-system-prompt"),
  // Pi keeps no memory.
  memory: {},
  noExtensions: fixed("--no-extensions"),
  noSkills: fixed("--no-skills"),
  noInstructionFiles: fixed("--no-context-files"),
  skills: {
    native: (skills, { place }) => ({
      args: ["--no-skills", ...skills.flatMap((skill) => ["--skill", skillPath(skill, place)])],
    }),
  },
  extension: {
    native: (paths) => ({ args: paths.flatMap((path) => ["-e", path]) }),
  },
};
