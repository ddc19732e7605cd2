import type { Portable } from "../portable.ts";

export const portable: Portable = {};
