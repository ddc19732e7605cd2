/** `hcom`. Run with `-P=hcom`. */
import { hcom } from "../lib/cli/hcom/entry.ts";
import { main } from "../lib/cli/main.ts";

await main(hcom);
