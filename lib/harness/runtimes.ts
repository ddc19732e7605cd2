import { runtime as claude } from "./claude/runtime.ts";
import { runtime as codex } from "./codex/runtime.ts";
import { runtime as grok } from "./grok/runtime.ts";
import type { Runtime, RuntimeName } from "./runtime.ts";

/** The harnesses that can be reset. */
export const RUNTIMES: Record<RuntimeName, Runtime> = { claude, codex, grok };
