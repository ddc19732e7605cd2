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

/** Without the variable, the `tar` of macOS adds a file of attributes beside each of ours. */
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
    // Whoever may write npm's folder is there now. A git URL has no script, as npm would link it to a temporary clone.
    const scripts = { postinstall: "cmd/npm.sh --version" };
    const manifest = { ...readObject(`${sourceRoot()}/package.json`), scripts };
    Deno.writeTextFileSync(`${stage}/${name}/package.json`, JSON.stringify(manifest, null, 2));
    run("tar", ["-czf", `${out}/${name}.tar.gz`, "-C", stage, name]);
  } finally {
    remove(stage);
  }
  return `${out}/${name}.tar.gz`;
}

/** Commands and harnesses are loaded by URL, where `deno compile` cannot follow. */
function modules(folder: string): string[] {
  // A harness loads its plugins from the disk, and resolves their imports itself.
  return [...Deno.readDirSync(`${sourceRoot()}/${folder}`)].filter(({ name }) => name !== "plugins")
    .flatMap(({ name, isDirectory }) =>
      isDirectory ? modules(`${folder}/${name}`) : `${folder}/${name}`
    );
}

/** Returns the folder. The hook stays a script, with its verifier beside it. */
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
