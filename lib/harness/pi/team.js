// Runs inside Pi, as an extension of this launch alone, and adds the TOOLS of `--team`.
import { execFile } from "node:child_process";

function call(name, input, signal) {
  return new Promise((resolve) => {
    const [program, ...args] = [...CALLER, name];
    const finish = (_, stdout, stderr) =>
      resolve({ content: [{ type: "text", text: stdout || stderr }] });
    const options = { signal, maxBuffer: Infinity };
    execFile(program, args, options, finish).stdin.on("error", () => {}).end(JSON.stringify(input));
  });
}

export default function (pi) {
  for (const { name, description, inputSchema } of TOOLS) {
    pi.registerTool({
      name: `hcom_${name}`,
      label: `hcom ${name}`,
      description,
      parameters: inputSchema,
      execute: (_, input, signal) => call(name, input, signal),
    });
  }
}
