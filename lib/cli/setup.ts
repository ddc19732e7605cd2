/** The tasks that install, uninstall, package and compile Baton. */
import { compile, pack } from "../install/build.ts";
import { install, uninstall } from "../install/install.ts";
import type { Args, Command } from "../system/args.ts";
import { homeOf } from "../system/environment.ts";
import { print } from "../system/output.ts";
import { expandPath } from "../system/paths.ts";
import { sourceRoot } from "../system/self.ts";
import { shellWords } from "../system/text.ts";
import { bashCompletion, fishCompletion, zshCompletion } from "./completions.ts";
import { FOREMAN } from "./foreman/program.ts";
import { HCN } from "./hcn/program.ts";
import { HCOM } from "./hcom/program.ts";
import type { Entry } from "./main.ts";

const ROOT = { root: { value: "DIR", help: "The commands go in DIR/bin (default ~/.local)" } };
const OUT = { out: { value: "DIR", help: "Where to write (default dist)" } };

function command(name: string, summary: string, flags: Command["flags"]): Command {
  return { name, summary, flags, example: `deno task ${name}` };
}

/** `deno task` runs in the project, but a relative path is meant from where it was typed. */
function folder(args: Args, flag: string, otherwise: () => string): string {
  args.expect(0);
  const env = Deno.env.toObject();
  return expandPath(env.INIT_CWD ?? Deno.cwd(), args.get(flag) ?? otherwise(), env.HOME);
}

const rootOf = (args: Args): string =>
  folder(args, "root", () => `${homeOf(Deno.env.toObject())}/.local`);
const outOf = (args: Args): string => folder(args, "out", () => `${sourceRoot()}/dist`);

/** The completion scripts, keyed by the path below the root where each shell looks for them. */
function completions(): Record<string, string> {
  return Object.fromEntries([HCN, HCOM, FOREMAN].flatMap((program) => [
    [`share/bash-completion/completions/${program.name}`, bashCompletion(program)],
    [`share/zsh/site-functions/_${program.name}`, zshCompletion(program)],
    [`share/fish/vendor_completions.d/${program.name}.fish`, fishCompletion(program)],
  ]));
}

export const setup: Entry = {
  program: {
    name: "deno task",
    summary: "install or build Baton",
    commands: [
      command("install", "Install or upgrade the commands, with their own copy of Deno", ROOT),
      command("uninstall", "Remove what install put there; state and hook settings stay", ROOT),
      command("package", "Build an archive that `npm install -g` takes", OUT),
      command("compile", "Build standalone binaries", OUT),
    ],
  },
  handlers: {
    install(args): void {
      const bin = install(rootOf(args), completions());
      print(`Installed hcn, hcom, foreman and reset-hook in ${bin}.`);
      if (!Deno.env.get("PATH")?.split(":").includes(bin)) {
        print(`That folder is not on your PATH yet. Run: export PATH=${shellWords([bin])}:"$PATH"`);
      }
    },
    uninstall(args): void {
      const root = rootOf(args);
      const removed = uninstall(root, Object.keys(completions()));
      print(
        removed
          ? `Removed Baton from ${root}. Your state is untouched.`
          : `Baton is not installed in ${root}.`,
      );
    },
    package: (args) => print(pack(outOf(args))),
    compile: (args) => print(compile(outOf(args))),
  },
};
