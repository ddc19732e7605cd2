/** The shell scripts that an install or a build writes. */
import { sourceRoot } from "../system/self.ts";
import { shellWords } from "../system/text.ts";

/**
 * Marks every file that Baton writes outside its library. An install replaces, and an uninstall
 * removes, only files with this mark.
 */
export const MARK = "Installed by Baton; `deno task uninstall` removes it.";

export function launcher(command: readonly string[]): string {
  return `#!/bin/sh\n# ${MARK}\nexec ${shellWords(command)} "$@"\n`;
}

/**
 * The `reset-hook` script. `verifier` is shell text: any variable assignments, then the command.
 */
export function hookAdapter(verifier: string): string {
  return Deno.readTextFileSync(`${sourceRoot()}/cmd/reset-hook.sh`).replaceAll("\r\n", "\n")
    .replace("@MARK@", () => MARK).replace("@VERIFIER@", () => verifier);
}
