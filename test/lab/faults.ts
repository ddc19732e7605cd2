/** Faults for one lab: an install whose commands can be made to die, and fake harnesses. */
import { PROJECT } from "./harnesses.ts";
import { INSTALL, type Lab } from "./lab.ts";
import { quote } from "./pane.ts";

/** Gives the lab an install of its own, and returns its root. */
export function ownInstall(lab: Lab) {
  const root = `${lab.root}/own`;
  new Deno.Command(Deno.execPath(), { args: ["task", "install", "--root", root], cwd: PROJECT })
    .outputSync();
  lab.env.PATH = lab.env.PATH.replace(INSTALL, root);
  return root;
}

/** Returns the function that arms one fault; see `test/fakes/faults.ts`. */
export function withFaults(lab: Lab) {
  const cmd = `${ownInstall(lab)}/lib/baton/cmd`;
  Deno.copyFileSync(`${PROJECT}/test/fakes/faults.ts`, `${cmd}/faults.ts`);
  for (const name of ["hcom", "foreman", "reset-hook"]) {
    Deno.renameSync(`${cmd}/${name}.ts`, `${cmd}/real-${name}.ts`);
    lab.write(`${cmd}/${name}.ts`, `import "./faults.ts";\nawait import("./real-${name}.ts");\n`);
  }
  return (command: string, step: number, mode: "before" | "after" | "fail", times = 1) => {
    lab.remove(`${lab.home}/fault.fired`);
    lab.write(`${lab.home}/fault.json`, { command, step, mode, times });
    /** Disarms the fault, and says whether it was reached. */
    return () => (lab.remove(`${lab.home}/fault.json`),
      lab.read(`${lab.home}/fault.fired`) !== null);
  };
}

/** Puts a script from `test/fakes` on the lab's `PATH`. Its process has the program's name. */
export function fakeProgram(lab: Lab, name: string, script: string) {
  const deno = `${lab.root}/fakes/${name}`;
  Deno.mkdirSync(`${lab.root}/fakes`, { recursive: true });
  lab.remove(deno);
  Deno.symlinkSync(Deno.execPath(), deno);
  lab.program(
    name,
    `exec ${quote([deno, "run", "-A", "--no-config", `${PROJECT}/test/fakes/${script}`])} "$@"`,
  );
}
