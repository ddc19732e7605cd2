/** One twin: a real UI in a lab of its own, with what a person can do to it. */
import { configureOpenCode } from "../lab/homes.ts";
import { Lab } from "../lab/lab.ts";
import type { Pane } from "../lab/pane.ts";
import { openUi, probe } from "../lab/probe.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";

/** No harness announces that it has finished a command, so a screen that rests this long has. */
const AT_REST_MS = 300;
const DIALOG =
  /[❯›] 1\. (Yes|Use current Git worktree|Use session directory)|Allow once|Select variant/;

/** What a command of Claude's printed. It can quote a title, and is no part of the conversation. */
const NOTICE = /<local-command-stdout>.*?<\/local-command-stdout>/g;

export class Side {
  readonly lab = new Lab();
  pane: Pane;
  /** The conversation that the person has left, and will go back to. */
  left: string | undefined;
  #turns = 0;

  constructor(readonly harness: string) {
    this.lab.env.LAB_SECRET = "kept";
    // With Claude's key, Pi would count Anthropic's own models among those to cycle through.
    if (harness === "pi") delete this.lab.env.ANTHROPIC_AUTH_TOKEN;
    const folders = ["app", "app/sub", "added"].map((name) => `${this.lab.root}/${name}`);
    for (const folder of folders) this.lab.write(`${folder}/keep`, "");
    this.lab.write(`${this.lab.home}/.claude.json`, {
      hasCompletedOnboarding: true,
      projects: Object.fromEntries(folders.map((path) => [path, { hasTrustDialogAccepted: true }])),
    });
    const config = `${this.lab.home}/.codex/config.toml`;
    this.lab.write(
      config,
      `${this.lab.read(config)}\n[projects."${folders[1]}"]\ntrust_level = "trusted"\n`,
    );
    this.lab.write(
      `${this.lab.home}/.codex/careful.config.toml`,
      'model = "careful-model"\nmodel_provider = "second"\nsandbox_mode = "workspace-write"\n' +
        'web_search = "disabled"\nshell_environment_policy.exclude = ["LAB_SECRET"]\n',
    );
    configureOpenCode(this.lab, {
      agent: { reviewer: { mode: "primary", model: "second/gamma", permission: { edit: "deny" } } },
    });
    this.lab.write("strict.json", { permissions: { deny: ["WebFetch"] } });
    this.lab.write(
      ".claude/agents/reviewer.md",
      "---\nname: reviewer\ndescription: Reviews\ntools: Bash, Read\n---\nReview.\n",
    );
    // Auto mode needs a check that only Anthropic's own server makes.
    this.lab.write(`${this.lab.home}/.claude/settings.json`, {
      permissions: { disableAutoMode: "disable" },
    });
    this.lab.write(
      ".claude/skills/quick/SKILL.md",
      "---\ndescription: A quick look\nmodel: haiku\neffort: low\n---\nLook quickly.\n",
    );
  }

  /** A step in which Claude reads outside its folders, which needs a rule or a yes. */
  get reading() {
    return { tool: "Read", input: { file_path: this.lab.write("../shelf/book", "words") } };
  }

  /** Makes the working folder a checkout, which a worktree needs. */
  async commit() {
    const author = "-c user.name=a -c user.email=a@example.com";
    await this.lab.ok(["sh", "-c", `git init -qb main && git add . && git ${author} commit -qm a`]);
  }

  /** What a picker finds the conversation of the last turn by: its id, or a title for OpenCode. */
  async session() {
    if (this.harness === "opencode") {
      await this.command("/rename", "C-u", `left${this.#turns}x`, "Enter");
      return `left${this.#turns}x`;
    }
    const { thread, body } = this.lab.model.requests.all.at(-1);
    if (this.harness === "codex") return thread;
    if (this.harness === "claude") return JSON.parse(JSON.parse(body).metadata.user_id).session_id;
    const { stdout } = await this.lab.ok(["sh", "-c", "ls -t ~/.pi/agent/sessions/*/*"]);
    return stdout.match(/_([\w-]+)\.jsonl/)[1];
  }

  async open(words: string[]) {
    this.pane = await openUi(this.lab, this.harness, words);
    await this.rest();
  }

  /** Waits until the screen has stopped changing, and returns it. */
  async rest() {
    let last = await this.pane.screen();
    return await eventually(() => `a still screen:\n${last}`, async () => {
      await new Promise((resolve) => setTimeout(resolve, AT_REST_MS));
      return last === (last = await this.pane.screen()) && last;
    });
  }

  /** Types a command and these keys, and then says yes to each question that it asks. */
  async command(text: string, ...keys: string[]) {
    await this.pane.submit(text);
    if (keys.length > 0) await this.rest();
    await this.press(...keys);
    for (let asked = 0; DIALOG.test(await this.rest()) && asked < 3; asked++) {
      await this.pane.keys("Enter");
    }
  }

  async press(...keys: string[]) {
    for (const key of keys) {
      await this.pane.keys(key);
      await this.rest();
    }
  }

  /** A turn's prompt and its answer. Both can be found again in a later request's history. */
  nextTurn() {
    const [prompt, done] = [`said-${++this.#turns}-here`, `answer-${this.#turns}-here`];
    this.lab.model.when(prompt, [{ say: done }]);
    return [prompt, done];
  }

  /** Runs a turn to its end, saying yes to each approval. Returns how many there were. */
  async converse(prompt: string, done: string, yes = ["Enter"]) {
    await this.pane.submit(prompt);
    let approvals = 0;
    while (true) {
      await this.pane.shows(new RegExp(`${done}|${DIALOG.source}`));
      const screen = await this.rest();
      if (screen.includes(done)) return approvals;
      if (!DIALOG.test(screen)) continue;
      approvals++;
      await this.press(...yes);
    }
  }

  /** Plain Codex leaves plan mode in a fork, and resumes with one effort for both modes. */
  async leavePlanMode() {
    const footer = (await this.rest()).trimEnd().split("\n").slice(-3).join("\n");
    if (/Plan mode\s*(\(|$)/m.test(footer)) await this.press("BTab");
  }

  /** All that the twins must agree on. */
  async observe() {
    const { lab } = this;
    await this.pane.shows(READY[this.harness]);
    if (this.harness === "codex") await this.leavePlanMode();
    // Only Claude keeps an agent in a worktree from the main checkout, and only its own tools.
    const write = { tool: "Write", input: { file_path: `${lab.cwd}/edited`, content: "" } };
    const edit = lab.model.prompt(
      { shell: `touch ${lab.root}/added/edit` },
      { shell: "pwd" },
      ...this.harness === "claude" ? [write, this.reading] : [],
      ...this.harness === "opencode"
        ? [{ tool: "write", input: { filePath: write.input.file_path, content: "" } }]
        : [],
      { say: "looked around" },
    );
    const asksToEdit = await this.converse(edit, "looked around");
    const { body } = await lab.model.request(edit);
    const { results } = await lab.model.request(edit, 2);
    let asksToRun;
    const seen = await probe(lab, async (...turn) => asksToRun = await this.converse(...turn));
    return {
      ...seen,
      asksToEdit,
      editsCheckout: lab.read("edited") !== null,

      asksToRun,
      // Codex gives a worktree a random name.
      folder: results[1].match(new RegExp(`${lab.root}(\\S*)`))?.[1].replace(
        /(codex\/worktrees).*/,
        "$1",
      ),
      thinking: JSON.parse(body).thinking?.type,
      tier: JSON.parse(body).service_tier,
      // Claude names a plan's file after a prompt, with more words joined on.
      history: [...new Set(body.replace(NOTICE, "").match(/(said|answer)-\d+-here(?!-)/g))],
    };
  }

  [Symbol.asyncDispose]() {
    return this.lab[Symbol.asyncDispose]();
  }
}
