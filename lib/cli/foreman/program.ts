import type { Program } from "../../system/args.ts";
export const FOREMAN: Program = { name: "foreman", summary: "", commands: [] };
