/** Fetches the pinned real harnesses from npm into `.lab/`, each when it is first needed. */
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { brotliDecompressSync } from "node:zlib";
import { HARNESSES as REGISTERED, harnessNamed, namesWith } from "../../lib/harness/registry.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");
export const CACHE = `${PROJECT}/.lab`;
export const HARNESSES = REGISTERED.map(({ name }) => name);

/** Those that hcom launches and hcn runs. Each must pass the tests in `test/common/`. */
export const AGENTS = namesWith("tui");

const PLATFORM = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;

function manifest(name: string) {
  const { npmPackage: npmName, testedVersion: version } = harnessNamed(name)!;
  // This variable runs any test on a release that is not pinned.
  const candidate = name === "codex" ? Deno.env.get("LAB_CODEX_VERSION") : undefined;
  return { npmName, version: candidate ?? version };
}

export const pinnedVersion = (name: string) => manifest(name).version;
const folder = (name: string) => `${CACHE}/${name}-${pinnedVersion(name)}`;

/** The file that a user would have on `PATH`, or null while the harness is not fetched. */
export function harnessExecutable(name: string) {
  if (!existsSync(`${folder(name)}/fetched`)) return null;
  const modules = `${folder(name)}/node_modules`;
  return {
    codex: `${modules}/@openai/codex/bin/codex.js`,
    claude: `${modules}/@anthropic-ai/claude-code-${PLATFORM}/claude`,
    pi: `${modules}/@earendil-works/pi-coding-agent/dist/bundle/cli.js`,
    opencode: `${modules}/opencode-${PLATFORM}/bin/opencode`,
    grok: `${folder(name)}/grok`,
  }[name]!;
}

/** Installs one release of an npm package into `cwd`, which has a `package.json`. */
export async function fetchPackage(release: string, cwd: string) {
  const say = (text: string) => Deno.stderr.writeSync(new TextEncoder().encode(text));
  say(`Fetching ${release} into .lab/ `);
  const dots = setInterval(() => say("."), 1000);
  // No install script runs, and npm's cache stays here, so the user's home is not written.
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"];
  const npm = await new Deno.Command("npm", {
    args: ["install", release, "--save-exact", ...flags, `--cache=${cwd}/npm`],
    cwd,
  }).output().finally(() => clearInterval(dots));
  if (!npm.success) {
    say(` failed\n${new TextDecoder().decode(npm.stderr)}`);
    Deno.exit(1);
  }
  Deno.removeSync(`${cwd}/npm`, { recursive: true });
  say(" done\n");
}

export async function fetchHarness(name: string) {
  if (harnessExecutable(name)) return;
  const { npmName, version } = manifest(name);
  const cwd = folder(name);
  Deno.mkdirSync(cwd, { recursive: true });
  for (const file of ["package.json", "package-lock.json"]) {
    Deno.copyFileSync(`${PROJECT}/test/lab/packages/${name}/${file}`, `${cwd}/${file}`);
  }
  await fetchPackage(`${npmName}@${version}`, cwd);
  if (name === "grok") {
    const packed = Deno.readFileSync(
      `${cwd}/node_modules/@xai-official/grok-${PLATFORM}/bin/grok.br`,
    );
    Deno.writeFileSync(`${cwd}/grok`, brotliDecompressSync(packed), { mode: 0o755 });
  }
  Deno.writeTextFileSync(`${cwd}/fetched`, "");
}
