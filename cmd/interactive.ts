/** `hcn interactive`. Run with `-P=interactive`. */
import { hcn } from "../lib/cli/hcn/entry.ts";
import { main } from "../lib/cli/main.ts";

await main(hcn("interactive"));
