/** Session stores built from the recorded fixtures, for tests that need no harness. */
import { dirname } from "node:path";
import { inspectSession } from "../../mod.ts";

export const fixture = (name: string) =>
  Deno.readTextFileSync(new URL(`../../fixtures/${name}`, import.meta.url));
export const jsonl = (records) => records.map((record) => JSON.stringify(record) + "\n").join("");

export class Home {
  readonly root = Deno.realPathSync(Deno.makeTempDirSync());
  readonly cwd = `${this.root}/app`;
  readonly env: Record<string, string> = { HOME: this.root };

  constructor() {
    Deno.mkdirSync(this.cwd);
  }

  /** A fixture's records, moved into this home. */
  records(name: string) {
    return fixture(name).replaceAll("/home/user", this.root).trim().split("\n").map((line) =>
      JSON.parse(line)
    );
  }

  write(path: string, content) {
    Deno.mkdirSync(dirname(path), { recursive: true });
    if (content instanceof Uint8Array) Deno.writeFileSync(path, content);
    else Deno.writeTextFileSync(path, Array.isArray(content) ? jsonl(content) : content);
    return path;
  }

  rollout(id: string, content, suffix = ".jsonl", folder = "sessions/2026/12/31") {
    return this.write(
      `${this.root}/.codex/${folder}/rollout-2026-12-31T10-00-00-${id}${suffix}`,
      content,
    );
  }

  piFile(
    id: string,
    content,
    folder = `${this.root}/.pi/agent/sessions/--${this.cwd.slice(1).replaceAll("/", "-")}--`,
  ) {
    return this.write(`${folder}/2026-12-31T10-00-00-000Z_${id}.jsonl`, content);
  }

  claudeFile(id: string, content) {
    return this.write(
      `${this.root}/.claude/projects/${this.cwd.replace(/[^A-Za-z0-9]/g, "-")}/${id}.jsonl`,
      content,
    );
  }

  /** A real one-turn rollout, with makers of further records like its own. */
  codex(name = "read-only") {
    const records = this.records(`codex/${name}.jsonl`);
    const turn = records.find(({ type }) => type === "turn_context");
    const update = records.find(({ payload }) => payload.type === "thread_settings_applied");
    const { thread_settings } = update.payload;
    return {
      id: records[0].payload.id,
      records,
      turn: (changes = {}) => ({ ...turn, payload: { ...turn.payload, ...changes } }),
      update: (changes = {}, outer = {}) => ({
        ...update,
        payload: {
          ...update.payload,
          ...outer,
          thread_settings: { ...thread_settings, ...changes },
        },
      }),
    };
  }

  inspect(harness: string, sessionId: string, { cwd = this.cwd, ...env } = {}) {
    return inspectSession({ harness, sessionId, cwd, env: { ...this.env, ...env } });
  }

  [Symbol.dispose]() {
    Deno.removeSync(this.root, { recursive: true });
  }
}

export function homeTest(name: string, body: (home: Home) => unknown) {
  Deno.test(name, async () => {
    using home = new Home();
    await body(home);
  });
}
