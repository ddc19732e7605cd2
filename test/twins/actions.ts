/** What a person does in each harness's UI, and the flags that they start it with. */
import { HANG } from "../lab/model.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import type { Side } from "./side.ts";

type Actions = Record<string, (side: Side) => Promise<unknown>>;

const commands = (...texts: string[]): Actions =>
  Object.fromEntries(
    texts.map((text) => [text, (side) => side.command(text.replace("ROOT", side.lab.root))]),
  );

/** A command that opens a picker, and the keys that choose in it. */
const picks = (text: string, ...keys: string[]): Actions => ({
  [`${text} ${keys.join(" ")}`]: (side) => side.command(text, ...keys),
});

const COMMON: Actions = {
  turn: (side) => side.converse(...side.nextTurn()),
  "Shift-Tab": (side) => side.press("BTab"),
  async Escape(side) {
    const prompt = side.lab.model.prompt({ ...HANG });
    await side.pane.submit(prompt);
    await side.lab.model.request(prompt);
    await side.pane.escape();
    await side.rest();
    // Claude puts the prompt back into the box.
    await side.press("C-u");
  },
};

/** Chooses an earlier prompt with these keys. The harness goes back to it, and puts it in the box. */
const rewinds = (command: string | undefined, ...keys: string[]): Actions => ({
  async rewind(side) {
    await COMMON.turn(side);
    await COMMON.turn(side);
    if (command) await side.pane.submit(command);
    await side.rest();
    await side.press(...keys, "C-u");
  },
});

/** Goes to a new conversation for one turn. `back` returns by `/resume`, at once or after a break. */
function goesAway(clear: string, resume: (side: Side) => Promise<unknown>): Actions {
  async function away(side: Side) {
    await COMMON.turn(side);
    side.left = await side.session();
    await side.command(clear);
    await COMMON.turn(side);
  }
  async function back(side: Side) {
    if (side.left) await resume(side);
    side.left = undefined;
  }
  return { away, back, "away and back": (side) => away(side).then(() => back(side)) };
}
const AWAY = goesAway("/clear", (side) => side.command(`/resume ${side.left}`));

const edits = (file: string, edit: (text: string) => string): Actions => ({
  async "config edit"(side) {
    const path = `${side.lab.home}/${file}`;
    side.lab.write(path, edit(side.lab.read(path)));
    await side.rest();
  },
});
const merged = (changes: object) => (text: string) =>
  JSON.stringify({ ...JSON.parse(text), ...changes });

export const ACTIONS: Record<string, Actions> = {
  claude: {
    ...COMMON,
    ...commands("/model sonnet", "/model opusplan", "/model opus[1m]", "/model default"),
    ...commands("/effort high", "/effort low", "/effort auto"),
    ...commands(
      "/clear",
      "/compact",
      "/plan",
      "/add-dir ROOT/added",
      "/cd ROOT/app/sub",
      "/cd ROOT/app",
    ),
    ...commands("/branch", "/cd ROOT/added"),
    "Alt-T": (side) => side.press("M-t", "Down", "Enter", "Enter"),
    ...picks("/model", "3"),
    async "allow for the session"(side) {
      const [prompt, done] = side.nextTurn();
      side.lab.model.when(prompt, [side.reading, { say: done }]);
      await side.converse(prompt, done, ["2"]);
    },
    worktree(side) {
      const [prompt, done] = side.nextTurn();
      side.lab.model.when(prompt, [{ tool: "EnterWorktree", input: { name: "apart" } }, {
        say: done,
      }]);
      return side.converse(prompt, done);
    },
    ...rewinds("/rewind", "Up", "Enter", "Enter"),
    ...AWAY,
    ...edits(".claude/settings.json", merged({ model: "haiku", effortLevel: "low" })),
    skill(side) {
      const [prompt, done] = side.nextTurn();
      return side.converse(`/quick ${prompt}`, done);
    },
  },
  codex: {
    ...COMMON,
    ...commands("/clear", "/new", "/compact", "/plan", "/fork", "/cd ROOT/app/sub"),
    // A model that has no fast tier leaves the command in the box.
    async "/fast"(side) {
      await side.command("/fast");
      await eventually("an empty box", async () => {
        await side.press("C-e", "C-u");
        return READY.codex.test(await side.pane.screen());
      });
    },
    "leave plan mode": (side) => side.leavePlanMode(),
    ...picks("/worktree", "1"),
    ...picks("/permissions", "1"),
    ...picks("/model", "2", "3"),
    ...picks("/model", "1", "s"),
    ...rewinds(undefined, "Escape", "Escape", "Enter"),
    ...AWAY,
    ...edits(".codex/config.toml", (text) => text.replace('"first-model"', '"edited-model"')),
  },
  pi: {
    ...COMMON,
    ...commands("/model first/beta", "/model second/gamma", "/new", "/clone"),
    ...picks("/thinking", "Down", "Enter"),
    ...rewinds("/fork", "Enter"),
    ...edits(
      ".pi/agent/settings.json",
      merged({ defaultProvider: "second", defaultModel: "gamma" }),
    ),
    ...goesAway("/new", (side) => side.command("/resume", side.left, "Enter")),
    ...commands("/compact"),
    async "/tree"(side) {
      await COMMON.turn(side);
      await COMMON.turn(side);
      await side.command("/tree", "Up", "Up", "Enter", "Enter");
    },
    "Ctrl-P": (side) => side.press("C-p"),
  },
  opencode: {
    ...COMMON,
    ...commands("/clear", "/new", "/compact"),
    Tab: (side) => side.press("Tab"),
    "Ctrl-T": (side) => side.press("C-t"),
    F2: (side) => side.press("F2"),
    ...picks("/models", "beta", "Enter"),
    ...picks("/models", "gamma", "Enter"),
    ...picks("/agents", "plan", "Enter"),
    ...picks("/variants", "high", "Enter"),
    "auto-approve": (side) => side.press("C-p", "auto-approve", "Enter"),
    async "allow always"(side) {
      const [prompt, done] = side.nextTurn();
      side.lab.model.when(prompt, [{ shell: `touch ${side.lab.root}/added/keep` }, { say: done }]);
      await side.converse(prompt, done, ["Right", "Enter", "Enter"]);
    },
    ...rewinds("/undo"),
    async "/redo"(side) {
      await COMMON.turn(side);
      await side.command("/undo", "C-u");
      await side.command("/redo");
    },
    async "/fork"(side) {
      await COMMON.turn(side);
      await side.command("/fork", "Enter");
    },
    ...goesAway("/new", (side) => side.command("/sessions", side.left, "Enter")),
    ...edits(".config/opencode/opencode.json", merged({ model: "second/gamma" })),
  },
};

export const LAUNCHES: Record<string, string[][]> = {
  claude: [
    ["--permission-mode", "manual"],
    ["--permission-mode", "acceptEdits", "--model", "sonnet", "--effort", "low"],
    ["--permission-mode", "manual", "--model", "opusplan"],
    ["--permission-mode", "acceptEdits", "--worktree", "launched"],
    ["--permission-mode", "manual", "--settings", "strict.json"],
    ["--permission-mode", "acceptEdits", "--agent", "reviewer", "--model", "claude-sonnet-4-5"],
  ],
  codex: [
    ["-s", "workspace-write"],
    ["-s", "read-only", "-m", "other-model", "-c", "model_reasoning_effort=xhigh"],
    ["-s", "workspace-write", "--add-dir", "../added", "-c", "model_reasoning_effort=low"],
    ["--profile", "careful"],
    ["-s", "workspace-write", "--worktree"],
  ],
  pi: [[], ["--model", "first/beta", "--thinking", "low"], ["--thinking", "high"]],
  opencode: [[], ["--model", "first/beta"], ["--agent", "plan"], ["--agent", "reviewer", "--auto"]],
};
