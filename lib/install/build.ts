/** What can be handed to others: a source archive, and standalone binaries. */
import { readObject, remove } from "../system/files.ts";
import { COMMANDS, sourceRoot } from "../system/self.ts";
import { decode } from "../system/text.ts";
import { VERSION } from "../system/version.ts";
import { hookAdapter } from "./scripts.ts";
import { copySources } from "./sources.ts";

const CONTENTS = [
  "deno.lock",
  "mod.ts",
  "README.md",
  "CHANGELOG.md",
  "LICENSE",
  "cmd",
  "lib",
  "docs",
  "test",
  "fixtures",
];

/**
 * Runs a build tool. `COPYFILE_DISABLE` stops macOS's `tar` from adding a file of attributes beside
 * each of ours.
 */
function run(program: string, args: string[]): void {
  const { success, stderr } = new Deno.Command(program, {
    args,
    cwd: sourceRoot(),
    env: { COPYFILE_DISABLE: "1" },
  }).outputSync();
  if (!success) throw new Error(`${program} failed: ${decode(stderr).trim()}`);
}

/** Returns the archive's path. It unpacks into one folder, and npm takes it as it is. */
export function pack(out: string): string {
  const name = `baton-${VERSION}`;
  const stage = Deno.makeTempDirSync();
  try {
    Deno.mkdirSync(out, { recursive: true });
    copySources(CONTENTS, `${stage}/${name}`);
    // Set Baton up during `npm install`, while the user can certainly write npm's folder. Only the
    // archive gets this script: from a git URL, npm would link the package to a temporary clone.
    const scripts = { postinstall: "cmd/npm.sh --version" };
    const manifest = { ...readObject(`${sourceRoot()}/package.json`), scripts };
    Deno.writeTextFileSync(`${stage}/${name}/package.json`, JSON.stringify(manifest, null, 2));
    run("tar", ["-czf", `${out}/${name}.tar.gz`, "-C", stage, name]);
  } finally {
    remove(stage);
  }
  return `${out}/${name}.tar.gz`;
}

/**
 * The files to include in a binary. Commands and harnesses are loaded by computed URL, which `deno
 * compile` cannot follow.
 */
function modules(folder: string): string[] {
  // A harness loads its plugins from the disk, and resolves their imports itself.
  return [...Deno.readDirSync(`${sourceRoot()}/${folder}`)].filter(({ name }) => name !== "plugins")
    .flatMap(({ name, isDirectory }) =>
      isDirectory ? modules(`${folder}/${name}`) : `${folder}/${name}`
    );
}

/**
 * Builds the binaries and returns their folder. `reset-hook` stays a shell script, which runs the
 * compiled verifier beside it.
 */
export function compile(out: string): string {
  Deno.mkdirSync(out, { recursive: true });
  for (const name of COMMANDS) {
    const binary = `${out}/${name}${name === "reset-hook" ? "-verifier" : ""}`;
    run(Deno.execPath(), [
      "compile",
      "--quiet",
      "--no-prompt",
      "--no-check",
      `-P=${name}`,
      ...modules("lib").map((path) => `--include=${path}`),
      `--output=${binary}`,
      `cmd/${name}.ts`,
    ]);
  }
  const beside = '"$(cd "$(dirname "$0")" && pwd)/reset-hook-verifier"';
  Deno.writeTextFileSync(`${out}/reset-hook`, hookAdapter(beside), { mode: 0o755 });
  return out;
}
