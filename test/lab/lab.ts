/** A throwaway machine for one test: its own home, environment, model and tmux server. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { ownerMark } from "../../lib/system/owned.ts";
import { variablesByPid } from "../../lib/system/process.ts";
import { decode } from "../../lib/system/text.ts";
import { utility } from "../../lib/system/utility.ts";
import { CACHE, HARNESSES, harnessExecutable } from "./harnesses.ts";
import {
  configureClaude,
  configureCodex,
  configureGrok,
  configureOpenCode,
  configurePi,
} from "./homes.ts";
import { ScriptedModel } from "./model.ts";
import { Pane, quote } from "./pane.ts";
import { Running } from "./running.ts";
import { eventually } from "./wait.ts";

export const INSTALL = `${CACHE}/install`;

/** Where this machine keeps a program. */
export const hostProgram = (name: string) =>
  Deno.env.get("PATH")!.split(":").map((dir) => `${dir}/${name}`).find((path) => existsSync(path));

const NODE = Deno.env.get("LAB_NODE") ?? hostProgram("node");

/** `detached` does the same, but by a fork of the large test runner, which takes ten times as long. */
const SETSID = hostProgram("setsid");

function nodeRunsPi() {
  const { stdout } = new Deno.Command(NODE, { args: ["--version"] }).outputSync();
  const [major, minor] = new TextDecoder().decode(stdout).slice(1).split(".").map(Number);
  return major > 22 || (major === 22 && minor >= 19);
}

export const PI_ON_NODE = nodeRunsPi();

interface Options {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
}

export class Lab {
  // Not under /tmp, which Codex's workspace sandbox may write.
  readonly root = Deno.realPathSync(Deno.makeTempDirSync({ dir: "/var/tmp", prefix: "lab" }));
  readonly home = `${this.root}/home`;
  readonly state = `${this.home}/.local/state/baton`;
  readonly model = new ScriptedModel();
  readonly cwd: string;
  /** Whether its panes are in a terminal that a person is looking at, where some UIs draw otherwise. */
  readonly attached: boolean;
  readonly env: Record<string, string>;
  #started: Running[] = [];

  constructor({ folder = "app", install = INSTALL, attached = false } = {}) {
    this.attached = attached;
    assert(
      Deno.env.has("LAB_ENTERED"),
      "Harnesses run only in the lab: use `deno task test FILE`.",
    );
    this.cwd = `${this.root}/${folder}`;
    for (const name of [folder, "home", "bin", "tmp", "outside"]) {
      Deno.mkdirSync(`${this.root}/${name}`, { recursive: true });
    }
    this.env = {
      HOME: this.home,
      PATH: `${this.root}/bin:${install}/bin:/usr/bin:/bin`,
      SHELL: "/bin/bash",
      TERM: "xterm-256color",
      LANG: "C.UTF-8",
      TMPDIR: `${this.root}/tmp`,
      TMUX_TMPDIR: `${this.root}/tmp`,
      XDG_RUNTIME_DIR: `${this.root}/tmp`,
      DENO_DIR: `${CACHE}/deno`,
      DENO_NO_UPDATE_CHECK: "1",
      PI_OFFLINE: "1",
      LAB_ROOT: this.root,
      ...ownerMark(Deno.env.get("LAB_ENTERED")!),
    };
    this.#linkPrograms();
    // Codex runs commands in a login shell, where /etc/profile replaces PATH.
    this.write(`${this.home}/.profile`, "PATH=$LAB_PATH\n");
    // Claude's TUI tries ssh, which finds the user's keys whatever HOME says.
    this.program("ssh", "exit 255");
    for (
      const configure of [
        configureCodex,
        configurePi,
        configureClaude,
        configureOpenCode,
        configureGrok,
      ]
    ) {
      configure(this);
    }
  }

  #linkPrograms() {
    const programs = [
      ["node", NODE],
      ["tmux", hostProgram("tmux")],
      ...HARNESSES.map((name) => [name, harnessExecutable(name)]),
    ];
    for (const [name, path] of programs) {
      if (!path) continue;
      if (name === "pi" && !PI_ON_NODE) {
        // Pi's entry needs Node, but what it loads runs on Deno as well.
        const runtime = `${dirname(path)}/cli-runtime.js`;
        this.program(
          "pi",
          `exec ${quote([Deno.execPath(), "run", "-A", "--no-config", runtime])} "$@"`,
        );
      } else Deno.symlinkSync(path, `${this.root}/bin/${name}`);
    }
  }

  /** Puts a shell script on the lab's `PATH`, in place of any program of that name. */
  program(name: string, script: string) {
    const path = `${this.root}/bin/${name}`;
    this.remove(path);
    Deno.writeTextFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return path;
  }

  /** Writes text, bytes or JSON; a relative path starts at the working folder. */
  write(path: string, content: unknown) {
    path = resolve(this.cwd, path);
    Deno.mkdirSync(dirname(path), { recursive: true });
    if (content instanceof Uint8Array) Deno.writeFileSync(path, content);
    else {
      Deno.writeTextFileSync(
        path,
        typeof content === "string" ? content : JSON.stringify(content),
      );
    }
    return path;
  }

  /** A file's text, or null if there is none. */
  read(path: string) {
    path = resolve(this.cwd, path);
    return existsSync(path) ? Deno.readTextFileSync(path) : null;
  }

  remove(path: string) {
    try {
      Deno.removeSync(resolve(this.cwd, path), { recursive: true });
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  }

  /** It gets a session of its own, so that it cannot reach the terminal that runs the tests. */
  spawn(words: string[], { cwd = this.cwd, env }: Options = {}) {
    const [program, ...args] = SETSID ? [SETSID, ...words] : words;
    const running = new Running(new Deno.Command(program, {
      args,
      cwd,
      clearEnv: true,
      env: { ...this.env, LAB_PATH: this.env.PATH, ...env },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      detached: !SETSID,
    }).spawn());
    this.#started.push(running);
    return running;
  }

  /** Runs a command to its end. */
  async run(words: string[], options: Options = {}) {
    const running = this.spawn(words, options);
    if (options.stdin !== undefined) await running.write(options.stdin);
    running.closeStdin();
    const result = await running.done;
    assert.doesNotMatch(result.stderr, /\n\s+at .*(file:|ext:)/, "a stack trace was shown");
    return result;
  }

  /** Runs a command that must succeed. */
  async ok(words: string[], options: Options = {}) {
    const result = await this.run(words, options);
    assert.equal(
      result.code,
      0,
      `${words.join(" ")}\n${result.stderr}${result.stdout.slice(-2000)}`,
    );
    return result;
  }

  /** Tests ask tmux very often, so this goes the short way. */
  async tmux(...args: string[]) {
    const { success, stdout, stderr } = await new Deno.Command(`${this.root}/bin/tmux`, {
      args: ["-u", "-f", "/dev/null", ...args],
      cwd: this.cwd,
      clearEnv: true,
      env: { ...this.env, LAB_PATH: this.env.PATH },
      stdin: "null",
    }).output();
    assert(success, `tmux ${args.join(" ")}\n${decode(stderr)}`);
    return decode(stdout);
  }

  pane(columns?: number) {
    return Pane.open(this, columns);
  }

  /** Every live process that inherited this lab's environment. */
  processes() {
    const pids = [...variablesByPid("LAB_ROOT")].filter(([, env]) => env.LAB_ROOT === this.root)
      .map(([pid]) => pid);
    if (pids.length === 0) return [];
    // This process is asked for too, so that a failure of `ps` cannot pass for an empty lab.
    const args = ["-ww", "-o", "pid=,stat=,args=", "-p", [...pids, Deno.pid].join()];
    const { stdout, stderr } = utility("ps", args, { env: { LC_ALL: "C.UTF-8" } });
    const found = [...stdout.matchAll(/^ *(\d+) +[^Z ]\S* +(.*)$/gm)]
      .map(([, pid, command]) => ({ pid: Number(pid), command }));
    assert(found.some(({ pid }) => pid === Deno.pid), `ps failed: ${stderr}`);
    return found.filter(({ pid }) => pid !== Deno.pid).sort((a, b) => a.pid - b.pid);
  }

  /** Fails unless all matching processes have ended, or end within `ms`. */
  noProcessLeft(pattern = /./, ms = 0) {
    const left = () => this.processes().filter(({ command }) => pattern.test(command));
    return eventually(() => `the end of ${JSON.stringify(left())}`, () => left().length === 0, ms);
  }

  async [Symbol.asyncDispose]() {
    await eventually("the lab's processes to end", () => {
      const left = this.processes();
      for (const { pid } of left) {
        try {
          Deno.kill(pid, "SIGKILL");
        } catch { /* it ended by itself */ }
      }
      return left.length === 0;
    });
    await Promise.all(this.#started.map((running) => running.done));
    await this.model.close();
    // A killed Codex server leaves its socket in /tmp, behind a link that lies in the lab.
    const links = [this.root, "-type", "l", "-name", "*.sock", "-exec", "readlink", "{}", ";"];
    const found = new Deno.Command("find", { args: links }).outputSync().stdout;
    new TextDecoder().decode(found).match(/.+/g)?.forEach((socket) => this.remove(socket));
    Deno.removeSync(this.root, { recursive: true });
  }
}

/** Options that skip a test where a program is missing, except in CI, where it fails instead. */
export const needs = (...programs: string[]) => ({
  ignore: !programs.every(hostProgram) && !Deno.env.has("CI"),
});

/** A test with a lab of its own. */
export function labTest(
  name: string,
  body: (lab: Lab, t: Deno.TestContext) => Promise<void>,
  options = {},
) {
  Deno.test(
    name,
    { ignore: options.ignore, sanitizeOps: false, sanitizeResources: false },
    async (t) => {
      await using lab = new Lab(options);
      await body(lab, t);
    },
  );
}

/** With `bothTerminals`, it runs in a detached tmux and again in an attached one. */
export function tmuxTest(name: string, body: Parameters<typeof labTest>[1], options = {}) {
  labTest(`${name} (needs tmux)`, body, {
    ...options,
    attached: options.attached || Deno.env.has("LAB_ATTACHED"),
    ...needs("tmux"),
  });
  if (options.bothTerminals) {
    tmuxTest(`${name}, attached`, body, { ...options, bothTerminals: false, attached: true });
  }
}
