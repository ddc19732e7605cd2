/** What hosts are told about a harness before they run it. */
import type { Mode } from "./capabilities.ts";
import type { PortableOptions } from "./portable.ts";
import type { Place } from "./session.ts";

/** The words that the tested release offers. A harness also takes models that are not here. */
export interface Vocabulary {
  models: readonly string[];
  aliases: Record<string, string>;
  efforts: readonly string[];
  effortsByModel?: Record<string, readonly string[]>;
  modelFlag: string;
}

export interface Descriptor {
  vocabulary: Vocabulary;
  /** The protocol in which it stays open for many turns. */
  sessionProtocol: string;
  /** Its own name for each option. They are not in its `portable` part, which is slow to load. */
  spellings: {
    [Name in keyof PortableOptions | "effort" | "access" | "sandbox" | "provider"]?: string;
  };
  /** How it makes room in a full context by itself. */
  nativeContextManagement: { kind: string; modes: readonly Mode[] };
  /** The `compaction` events of an ordinary run, and whether they count tokens. */
  compactionReporting: { source: "stream"; states: readonly string[]; tokens: boolean } | null;
}

export interface StoredModels {
  models: { provider: string; model: string }[];
  /** The names of the files that are missing or cannot be parsed. */
  skipped: string[];
}

/** The models that a harness's own files declare. */
export type Models = (place: Place) => StoredModels;
