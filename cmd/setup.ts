/** `deno task install`, `uninstall`, `package` and `compile`. Run with `-P=setup`. */
import { main } from "../lib/cli/main.ts";
import { setup } from "../lib/cli/setup.ts";

await main(setup);
