/** What hosts are told about a harness before they run it. */
import type { Mode } from "./capabilities.ts";
import type { PortableOptions } from "./portable.ts";
import type { Place } from "./session.ts";

/** The models and efforts that the tested release offers. A harness also takes other models. */
export interface Vocabulary {
  models: readonly string[];
  aliases: Record<string, string>;
  efforts: readonly string[];
  effortsByModel?: Record<string, readonly string[]>;
  modelFlag: string;
}

export interface Descriptor {
  vocabulary: Vocabulary;
  /** The protocol by which the harness stays open for many turns. */
  sessionProtocol: string;
  /**
   * The harness's name for each option. These are not in its `portable` part, which loads slowly.
   */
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
