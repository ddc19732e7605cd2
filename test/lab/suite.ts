/** `deno task test [FILE...] [--filter TEXT]`: the tests in the lab, ending with their counts. */
import { enter, LOCK } from "./enter.ts";
import { installWithFaults } from "./faults.ts";
import { CACHE, HARNESSES } from "./harnesses.ts";

Deno.mkdirSync(CACHE, { recursive: true });
const report = `${CACHE}/report-${Deno.pid}.xml`;
const args = [
  "test",
  "-A",
  ...LOCK,
  "--no-check",
  "--parallel",
  `--junit-path=${report}`,
  ...Deno.args,
];
installWithFaults();
const code = await enter(HARNESSES, args);

const xml = await Deno.readTextFile(report).catch(() => "");
await Deno.remove(report).catch(() => {});
const count = (tag: string) => xml.split(`<${tag}`).length - 1;
const [failed, skipped] = [count("failure") + count("error"), count("skipped")];
console.log(
  `${count("testcase ") - failed - skipped} passed, ${failed} failed${
    skipped ? `, ${skipped} skipped` : ""
  }`,
);
Deno.exit(code || (skipped > 0 && Deno.env.has("CI") ? 1 : 0));
