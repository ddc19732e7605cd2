/** Installs Baton below a root, with its own Deno and sources, so that it needs nothing else. */
import { exists, ifPresent, remove, replaceFile } from "../system/files.ts";
import { dirname } from "../system/paths.ts";
import { refuse } from "../system/refusal.ts";
import { COMMANDS, entryCommand, LIBRARY } from "../system/self.ts";
import { shellWords } from "../system/text.ts";
import { hookAdapter, launcher, MARK } from "./scripts.ts";
import { copySources } from "./sources.ts";

const SOURCES = ["LICENSE", "mod.ts", "cmd", "lib"];
const STAMP = "INSTALLED";

/** Whether Baton wrote this file or folder. A folder is recognised by its stamp file. */
function isOurs(path: string): boolean {
  const info = ifPresent(() => Deno.lstatSync(path));
  if (info?.isDirectory) return isOurs(`${path}/${STAMP}`);
  return info !== undefined && info.isFile && info.size < 100_000 &&
    Deno.readTextFileSync(path).includes(MARK);
}

/** Builds the new library beside the old one, so that a failure leaves the old one working. */
function replaceLibrary(library: string, adapter: string): void {
  const [draft, old] = [`${library}.new-${Deno.pid}`, `${library}.old-${Deno.pid}`];
  try {
    copySources(SOURCES, draft);
    Deno.copyFileSync(Deno.execPath(), `${draft}/deno`);
    // Move the plugin, which all harnesses share, to the path that users give to their harness.
    Deno.renameSync(`${draft}/lib/harness/plugin`, `${draft}/cmd/plugin`);
    Deno.writeTextFileSync(`${draft}/cmd/plugin/reset-hook`, adapter, { mode: 0o755 });
    Deno.writeTextFileSync(`${draft}/${STAMP}`, `${MARK}\n`);
    ifPresent(() => Deno.renameSync(library, old));
    Deno.renameSync(draft, library);
  } catch (error) {
    ifPresent(() => Deno.renameSync(old, library));
    throw error;
  } finally {
    remove(draft);
  }
  remove(old);
}

/** Returns the folder of the commands. `extras` are further files, by their paths below the root. */
export function install(chosenRoot: string, extras: Record<string, string>): string {
  Deno.mkdirSync(chosenRoot, { recursive: true });
  const root = Deno.realPathSync(chosenRoot);
  const library = `${root}/${LIBRARY}`;
  const command = (name: typeof COMMANDS[number]): string[] =>
    entryCommand(`${library}/deno`, library, name);
  // The verifier has a cache of its own, since Deno runs whatever compiled code its cache holds.
  const cache = { DENO_DIR: `${library}/cache` };
  const adapter = hookAdapter(shellWords([`DENO_DIR=${cache.DENO_DIR}`, ...command("reset-hook")]));
  const files = [
    ...COMMANDS.map((name) =>
      [`bin/${name}`, name === "reset-hook" ? adapter : launcher(command(name)), 0o755] as const
    ),
    ...Object.entries(extras).map(([path, text]) => [path, `${text}# ${MARK}\n`, 0o644] as const),
  ];
  const foreign = [LIBRARY, ...files.map(([path]) => path)].map((path) => `${root}/${path}`)
    .find((path) => ifPresent(() => Deno.lstatSync(path)) && !isOurs(path));
  if (foreign) {
    throw refuse(
      "not-ours",
      `${foreign} is not Baton's, so nothing was installed. Move it, or choose another --root.`,
    );
  }
  replaceLibrary(library, adapter);
  for (const [path, text, mode] of files) {
    Deno.mkdirSync(dirname(`${root}/${path}`), { recursive: true });
    replaceFile(`${root}/${path}`, text, mode);
  }
  new Deno.Command(`${library}/deno`, {
    args: ["cache", "--no-npm", "cmd/reset-hook.ts", "lib/reset/gate.ts"],
    cwd: library,
    env: cache,
  }).outputSync();
  return `${root}/bin`;
}

/** Returns whether there was anything to remove. Shared folders such as `bin` stay. */
export function uninstall(root: string, extras: readonly string[]): boolean {
  const ours = [...COMMANDS.map((name) => `bin/${name}`), ...extras, LIBRARY]
    .map((path) => `${root}/${path}`)
    .filter((path) => exists(path) && isOurs(path));
  ours.forEach(remove);
  return ours.length > 0;
}
