/** The installed `hcn`. The commands that only read lose the right to run before they load. */
import { hcn } from "../lib/cli/hcn/entry.ts";
import { inspectionOf } from "../lib/cli/hcn/inspections.ts";
import { main } from "../lib/cli/main.ts";

const entry = hcn();
for (const name of ["inspect", "sessions", "transcript", "ls"]) {
  const handler = entry.handlers[name];
  entry.handlers[name] = (args, raw) => {
    if (!["runtime", "context"].includes(inspectionOf(args))) {
      Deno.permissions.revokeSync({ name: "run" });
    }
    return handler(args, raw);
  };
}
await main(entry);
