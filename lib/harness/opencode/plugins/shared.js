// What Baton's plugins share. They run inside OpenCode, for one launch alone.
import { execFile } from "node:child_process";
import process from "node:process";

export const launch = JSON.parse(process.env.BATON_OPENCODE || "{}");

/** Runs one of Baton's commands with JSON on its stdin. */
export function call([program, ...args], input, signal) {
  return new Promise((resolve) => {
    const finish = (error, stdout, stderr) => resolve({ error, stdout, stderr });
    execFile(program, args, { signal, maxBuffer: Infinity }, finish).stdin.on("error", () => {})
      .end(JSON.stringify(input));
  });
}
