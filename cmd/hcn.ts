/** The installed `hcn`. The commands that only read lose the right to run before they load. */
import { hcn } from "../lib/cli/hcn/entry.ts";
import { main } from "../lib/cli/main.ts";

const entry = hcn();
for (const name of ["inspect", "sessions"]) {
  const handler = entry.handlers[name];
  entry.handlers[name] = (args, raw) => {
    if (args.has("native-settings") || !args.has("runtime")) {
      Deno.permissions.revokeSync({ name: "run" });
    }
    return handler(args, raw);
  };
}
await main(entry);
