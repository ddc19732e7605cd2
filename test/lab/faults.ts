/** Faults for one lab: an install whose commands can be made to die, and fake harnesses. */
import assert from "node:assert/strict";
import { CACHE, PROJECT } from "./harnesses.ts";
import { INSTALL, type Lab } from "./lab.ts";
import { quote } from "./pane.ts";

const FAULTY = `${CACHE}/faulty`;

function install(root: string) {
  const args = ["task", "install", "--root", root];
  assert(new Deno.Command(Deno.execPath(), { args, cwd: PROJECT }).outputSync().success);
}

/** Gives the lab an install of its own, and returns its root. */
export function ownInstall(lab: Lab) {
  const root = `${lab.root}/own`;
  install(root);
  lab.env.PATH = lab.env.PATH.replace(INSTALL, root);
  return root;
}

/** Makes the install whose commands look for a fault in their home folder. All labs share it. */
export function installWithFaults() {
  install(FAULTY);
  const cmd = `${FAULTY}/lib/baton/cmd`;
  Deno.copyFileSync(`${PROJECT}/test/fakes/faults.ts`, `${cmd}/faults.ts`);
  for (const name of ["hcom", "foreman", "reset-hook"]) {
    Deno.renameSync(`${cmd}/${name}.ts`, `${cmd}/real-${name}.ts`);
    const entry = `import "./faults.ts";\nawait import("./real-${name}.ts");\n`;
    Deno.writeTextFileSync(`${cmd}/${name}.ts`, entry);
  }
}

/** Returns the function that arms one fault; see `test/fakes/faults.ts`. */
export function withFaults(lab: Lab) {
  lab.env.PATH = lab.env.PATH.replace(INSTALL, FAULTY);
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
