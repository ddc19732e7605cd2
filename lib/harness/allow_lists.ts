/** Each harness's list of what may be shown of its command line. */
import { harmless as claude } from "./claude/harmless.ts";
import { harmless as codex } from "./codex/harmless.ts";
import { harmless as pi } from "./pi/harmless.ts";
import type { Harmless } from "./redact.ts";
import type { HarnessName } from "./registry.ts";

export const HARMLESS: Record<HarnessName, Harmless> = { claude, codex, pi };
