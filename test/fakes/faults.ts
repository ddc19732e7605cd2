/**
 * Loaded first by every entry of the install that has faults. `$HOME/fault.json` names one command, one
 * of its durable steps (a commit, a spawn or a keystroke), and what goes wrong there.
 */
import { DatabaseSync } from "node:sqlite";

const home = Deno.env.get("HOME");
const text = await Deno.readTextFile(`${home}/fault.json`).catch(() => "{}");
const { command, step, mode, times = 1 } = JSON.parse(text);
let steps = 0;

function fire() {
  if (times > 1) {
    Deno.writeTextFileSync(
      `${home}/fault.json`,
      JSON.stringify({ command, step, mode, times: times - 1 }),
    );
  } else Deno.renameSync(`${home}/fault.json`, `${home}/fault.fired`);
  if (mode === "fail") throw new Error("database or disk is full");
  // The hook may not call Deno.kill; an exit with no cleanup is the same to everyone else.
  if (Deno.permissions.querySync({ name: "run" }).state === "granted") {
    Deno.kill(Deno.pid, "SIGKILL");
  }
  Deno.exit(137);
}

function durable(act) {
  const now = ++steps === step;
  if (now && mode !== "after") fire();
  const result = act();
  if (now && result instanceof Promise) return result.then(fire);
  if (now) fire();
  return result;
}

if (command && new RegExp(command).test([Deno.mainModule, ...Deno.args].join(" "))) {
  if (step === 0) fire();
  const { exec } = DatabaseSync.prototype;
  let changes = 0;
  DatabaseSync.prototype.exec = function (sql) {
    const now = sql === "COMMIT" ? this.prepare("SELECT total_changes() AS n").get().n : changes;
    if (now === changes) return exec.call(this, sql);
    changes = now;
    return durable(() => exec.call(this, sql));
  };
  const { write } = WritableStreamDefaultWriter.prototype;
  WritableStreamDefaultWriter.prototype.write = function (chunk) {
    const isKey = mode !== "fail" && new TextDecoder().decode(chunk).includes('"pane.send_');
    return isKey ? durable(() => write.call(this, chunk)) : write.call(this, chunk);
  };
  const Command = Deno.Command;
  Object.defineProperty(Deno, "Command", {
    value: class extends Command {
      #counts: boolean;
      constructor(program, options) {
        super(program, options);
        this.#counts = program !== "tmux" ||
          options.args.some((arg) => /^(send-keys|paste-buffer|new-)/.test(arg));
      }
      override spawn() {
        return this.#counts && mode !== "fail" ? durable(() => super.spawn()) : super.spawn();
      }
    },
  });
}
