import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { VERSION } from "../../lib/system/version.ts";
import { picture } from "../demo/picture.ts";
import { tour } from "../demo/tour.ts";
import { fakeClaude, up } from "../hcom/agents.ts";
import { PROJECT } from "../lab/harnesses.ts";
import { hostProgram, INSTALL, Lab, labTest, needs } from "../lab/lab.ts";

const task = (lab: Lab, cwd: string, args: string[], deno = Deno.execPath()) =>
  lab.run([deno, "task", "--quiet", ...args], { cwd });
const files = async (lab: Lab, root: string) =>
  (await lab.ok(["find", ".", "!", "-type", "d"], { cwd: root })).stdout.trim().split("\n").sort();

labTest(
  "an install from an archive outlives its source and its Deno; one from a clone upgrades it; uninstall takes only its own",
  async (lab) => {
    const archive = (await task(lab, PROJECT, ["package", "--out", lab.root])).stdout.trim();
    await lab.ok([
      "sh",
      "-c",
      `mkdir ../source ../npx && tar -xzf ${archive} -C ../source --strip-components=1 && cp ${Deno.execPath()} ../npx/deno`,
    ]);
    await lab.ok([
      "sh",
      "-c",
      "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t && git clone -q file://$PWD ../clone",
    ], { cwd: `${lab.root}/source` });
    const root = `${lab.root}/my root's $x é`;
    lab.write(`${root}/bin/theirs`, "kept");
    assert.equal(
      (await task(
        lab,
        `${lab.root}/source`,
        ["install", "--root", "../my root's $x é/"],
        `${lab.root}/npx/deno`,
      )).code,
      0,
    );
    for (const gone of ["source", "npx"]) lab.remove(`../${gone}`);

    lab.env.PATH = lab.env.PATH.replace(INSTALL, () => root);
    delete lab.env.DENO_DIR;
    lab.write("deno.json", "{ not json");
    lab.write("package.json", { type: "commonjs", dependencies: { missing: "1" } });
    await lab.ok(["hcn", "sessions"]);
    await lab.ok(["foreman", "hooks", "add", "claude"]);
    const { principal } = (await lab.ok(["hcom", "start", "--as", "luna", "--json"])).json;

    lab.write("../clone/lib/system/version.ts", 'export const VERSION = "9.9.9";');
    assert.equal((await task(lab, `${lab.root}/clone`, ["install", "--root", root])).code, 0);
    for (const name of ["hcn", "hcom", "foreman", "reset-hook"]) {
      assert.deepEqual(
        (({ stdout, stderr }) => [stdout, stderr])(await lab.ok([name, "--version"])),
        ["9.9.9\n", ""],
      );
    }
    assert.equal((await lab.ok(["foreman", "hooks", "status", "claude"])).json.problem, null);
    assert.equal((await lab.ok(["hcom", "list", "luna", "--json"])).json.principal, principal);

    lab.write(`${root}/bin/hcom`, "#!/bin/sh\n# the original hcom\n");
    const before = await files(lab, root);
    assert.match(
      (await task(lab, `${lab.root}/clone`, ["install", "--root", root])).stderr,
      /bin\/hcom is not Baton's/,
    );
    assert.deepEqual(await files(lab, root), before);
    await task(lab, `${lab.root}/clone`, ["uninstall", "--root", root]);
    assert.deepEqual([await files(lab, root), existsSync(`${lab.state}/baton.db`)], [[
      "./bin/hcom",
      "./bin/theirs",
    ], true]);
  },
);

labTest(
  "npm installs the archive, with which the README's tour runs as pictured (needs tmux)",
  async (lab) => {
    const archive = (await task(lab, PROJECT, ["package", "--out", lab.root])).stdout.trim();
    // There is no network here, so a registry on loopback serves this very Deno.
    const { version, optionalDependencies } = JSON.parse(lab.read(`${PROJECT}/package.json`));
    const name = Object.keys(optionalDependencies)[0];
    assert.deepEqual([version, optionalDependencies[name]], [VERSION, Deno.version.deno]);
    const manifest = { name, version: Deno.version.deno };
    lab.write("package/package.json", manifest);
    Deno.writeTextFileSync(`${lab.cwd}/package/deno`, `#!/bin/sh\nexec ${Deno.execPath()} "$@"`, {
      mode: 0o755,
    });
    await lab.ok(["tar", "-czf", "deno.tgz", "package"]);
    await using registry = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      ({ url }) => {
        if (url.endsWith(".tgz")) return new Response(Deno.readFileSync(`${lab.cwd}/deno.tgz`));
        const versions = {
          [manifest.version]: { ...manifest, dist: { tarball: `${url}/deno.tgz` } },
        };
        return Response.json({ name, versions }, {
          status: decodeURIComponent(url).endsWith(name) ? 200 : 404,
        });
      },
    );
    const npm = (prefix: string, ...words: string[]) =>
      lab.ok([
        hostProgram("npm"),
        "-g",
        `--prefix=${prefix}`,
        "--no-audit",
        "--no-offline",
        `--registry=http://127.0.0.1:${registry.addr.port}`,
        ...words,
      ]);

    const late = `${lab.root}/set up late`;
    await npm(late, "install", "--ignore-scripts", archive);
    await lab.ok(["sh", `${PROJECT}/test/smoke.sh`, `${late}/bin`]);
    await npm(late, "uninstall", "@baton/baton");
    assert.deepEqual(await files(lab, late), [""]);

    await npm(`${lab.root}/npm`, "install", archive);
    await using user = new Lab({ folder: "home/app", install: `${lab.root}/npm` });
    const drawn = picture((await Array.fromAsync(tour(user))).join(""));
    // Times, ids and the widths that follow from them differ from run to run.
    const steady = (svg: string) => svg.replace(/\b[\da-f-]{8,}\b|\d+/g, "0").replace(/ +/g, " ");
    assert.equal(steady(drawn), steady(lab.read(`${PROJECT}/docs/tour.svg`)));
    assert(existsSync(`${user.cwd}/release`));
  },
  needs("tmux"),
);

const COMPLETE = {
  bash: (
    words,
  ) => [
    "-c",
    `. ${INSTALL}/share/bash-completion/completions/$0; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _baton_$0; echo "\${COMPREPLY[@]}"`,
    ...words,
  ],
  zsh: (
    words,
  ) => [
    "-fc",
    `compadd() { echo "$@" }; complete() { . ${INSTALL}/share/zsh/site-functions/_$words[1] }; words=("$@"); CURRENT=$#; complete`,
    "zsh",
    ...words,
  ],
  fish: (
    words,
  ) => [
    "-Nc",
    `source ${INSTALL}/share/fish/vendor_completions.d/${words[0]}.fish; complete -C '${
      words.join(" ")
    }'`,
  ],
};

for (const [shell, args] of Object.entries(COMPLETE)) {
  labTest(
    `completions offer commands, flags, choices, names and tags (needs ${shell})`,
    async (lab) => {
      const offers = async (...words) =>
        (await lab.ok([hostProgram(shell), ...args(words)])).stdout;
      assert.match(await offers("hcom", "res"), /resume/);
      assert.match(await offers("hcn", "run", "--native-a"), /--native-approvals/);
      assert.match(
        await offers("foreman", "reset-reconcile", "--outcome", ""),
        /delivered\s[^]*failed/,
      );
      assert.doesNotMatch(await offers("hcom", ""), /attend/);
      fakeClaude(lab);
      for (const name of ["luna", "nova"]) {
        await up(lab, name, ["claude", "--as", name, "--tag", "api"]);
      }
      await lab.ok(["hcom", "stop", "nova"]);
      const stored = async (...words) =>
        (await offers("hcom", ...words)).match(/@?(luna|nova|api-?)/g).sort().join();
      assert.deepEqual(
        [
          await stored("attach", ""),
          await stored("resume", ""),
          await stored("restore", "--tag", ""),
          await stored("send", ""),
        ],
        ["luna", "nova", "api", "@api-,@luna,@nova"],
      );
    },
    needs(shell),
  );
}

labTest(
  "every entry compiles, with Deno itself standing in for the runtime; the results are never run",
  async (lab) => {
    lab.env.DENORT_BIN = Deno.execPath();
    assert.equal((await task(lab, PROJECT, ["compile", "--out", `${lab.root}/dist`])).stderr, "");
    assert.deepEqual(await files(lab, `${lab.root}/dist`), [
      "./foreman",
      "./hcn",
      "./hcom",
      "./reset-hook",
      "./reset-hook-verifier",
    ]);
    // What is loaded late must be in the binary too.
    for (
      const [binary, module] of [["hcn", "zstd.ts"], ["hcom", "keyboard.ts"], [
        "foreman",
        "deliver.ts",
      ]]
    ) await lab.ok(["grep", "-qaF", module, `${lab.root}/dist/${binary}`]);
    lab.write("../dist/reset-hook-verifier", "#!/bin/sh\necho beside $1");
    assert.equal((await lab.ok(["../dist/reset-hook", "--version"])).stdout, "beside --version\n");
  },
);

labTest("the smoke test passes on an install, and fails on an empty folder", async (lab) => {
  assert.match(
    (await lab.ok(["sh", `${PROJECT}/test/smoke.sh`, `${INSTALL}/bin`])).stdout,
    /passed/,
  );
  assert.notEqual((await lab.run(["sh", `${PROJECT}/test/smoke.sh`, lab.cwd])).code, 0);
});

labTest(
  "doctor finds each harness, and each remedy that it names mends its problem",
  async (lab) => {
    const doctor = async () => (await lab.run(["hcn", "doctor", "--json"])).json;
    const healthy = await doctor();
    assert(healthy.ok);
    assert.deepEqual(
      healthy.checks.filter(({ status }) => status !== "ok").map(({ subject }) => subject).filter((
        subject,
      ) => subject !== "terminal"),
      ["codex hook", "claude hook", "grok hook"],
    );
    const config = lab.read(`${lab.home}/.codex/config.toml`);
    for (const harness of ["codex", "claude"]) await lab.ok(["foreman", "hooks", "add", harness]);
    await lab.ok(["hcom", "start"]);
    lab.write(`${lab.home}/.codex/config.toml`, config);
    lab.write(
      `${lab.home}/.claude/settings.json`,
      lab.read(`${lab.home}/.claude/settings.json`).replaceAll(INSTALL, "/moved"),
    );
    for (
      const spoil of [
        () => Deno.chmodSync(lab.state, 0o755),
        () => lab.write(`${lab.state}/baton.db`, "junk ".repeat(999)),
      ]
    ) {
      spoil();
      const problems = (await doctor()).checks.filter(({ status }) => status === "problem");
      assert.equal(problems.at(-1).subject, "state");
      assert.equal((await lab.run(["hcn", "doctor"])).code, 1);
      for (const { remedy } of problems) await lab.ok(["sh", "-c", remedy]);
      assert((await doctor()).ok);
    }
    lab.program("pi", "echo 9.0.0");
    assert.match(
      (await lab.ok(["hcn", "doctor"])).stdout,
      /note +pi +9\.0\.0 at .* tested with 1\.11\.0\n +run: npm install/,
    );
  },
);
