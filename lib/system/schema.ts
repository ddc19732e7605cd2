/** The state file's tables. Columns whose names are in `JSON_COLUMNS` hold JSON. */

/** Entry N takes the schema from version N to N + 1. A released entry is never edited. */
export const MIGRATIONS: readonly string[] = [
  `
  -- One row for each lifecycle. It outlives every stop.
  CREATE TABLE principals (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, createdAt INTEGER NOT NULL,
    tool TEXT NOT NULL, tag TEXT, directory TEXT NOT NULL, options TEXT NOT NULL,
    variables TEXT NOT NULL, sessionId TEXT, sessionFile TEXT, process TEXT
  ) STRICT;
  CREATE INDEX principalsByName ON principals (name, createdAt);
  CREATE INDEX principalsBySession ON principals (sessionId);

  -- One row for each process that runs, or is reserved, under a name.
  CREATE TABLE instances (
    name TEXT PRIMARY KEY, principal TEXT NOT NULL, processId TEXT NOT NULL UNIQUE,
    mode TEXT NOT NULL, origin TEXT NOT NULL, state TEXT NOT NULL, token TEXT NOT NULL,
    launcher TEXT, process TEXT, server TEXT, sessionId TEXT, prompt TEXT,
    stopping INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ts TEXT NOT NULL, type TEXT NOT NULL,
    action TEXT NOT NULL, instance TEXT NOT NULL, principal TEXT NOT NULL, data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX eventsByPrincipal ON events (principal, id);
  CREATE INDEX eventsByName ON events (instance, id);
  CREATE INDEX stopsByName ON events (instance, id) WHERE action = 'stopped';

  -- Only while a request is pending, since it holds the details.
  CREATE TABLE approvals (
    requestId TEXT PRIMARY KEY, processId TEXT NOT NULL, name TEXT NOT NULL,
    principal TEXT NOT NULL, request TEXT NOT NULL, decisionId TEXT, choiceId TEXT
  ) STRICT;

  CREATE TABLE bindings (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
  -- A foreman's records, each kind with ids of its own: stows, members, events, holds and resets.
  CREATE TABLE records (
    foreman TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, record TEXT NOT NULL,
    UNIQUE (kind, foreman, id)
  ) STRICT;
`,
  `
  -- Where its requests go, and what its harness last reported. Each is null until it is known.
  ALTER TABLE principals ADD COLUMN endpoints TEXT;
  ALTER TABLE principals ADD COLUMN settings TEXT;
  ALTER TABLE principals ADD COLUMN context TEXT;
  ALTER TABLE principals ADD COLUMN pane TEXT;
  ALTER TABLE principals ADD COLUMN basis TEXT;
  ALTER TABLE principals ADD COLUMN shouldRun INTEGER NOT NULL DEFAULT 0;
  UPDATE principals SET shouldRun = 1
    WHERE id IN (SELECT principal FROM instances WHERE mode = 'tui' AND NOT stopping);
  -- Null for a process that nothing watches.
  ALTER TABLE instances ADD COLUMN activity TEXT;
  -- In schema 1, all foremen shared a stow that was saved before any bind. Give it to the foreman
  -- that has reset from it.
  INSERT OR IGNORE INTO records (rowid, foreman, kind, id, record)
    SELECT -reset.rowid, reset.foreman, 'stow', stow.id, stow.record FROM records stow
    JOIN records reset ON reset.kind = 'reset' AND reset.id = stow.id
    WHERE stow.kind = 'stow' AND stow.foreman = '';
`,
  `
  ALTER TABLE principals ADD COLUMN team INTEGER NOT NULL DEFAULT 0;
  -- Why its launcher cannot deliver the mail that waits.
  ALTER TABLE instances ADD COLUMN obstacle TEXT;

  -- The id is that of the message's event. A prompt for a running UI has the process that asks.
  CREATE TABLE messages (
    id INTEGER PRIMARY KEY, sentAt INTEGER NOT NULL, sender TEXT NOT NULL, intent TEXT,
    replyTo INTEGER, thread TEXT, process TEXT, text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX messagesByTime ON messages (sentAt);
  CREATE INDEX messagesOfAgents ON messages (sentAt) WHERE sender ->> 'isAgent';
  CREATE INDEX messagesByThread ON messages (thread) WHERE thread IS NOT NULL;

  -- One row for each recipient of a message. The person's own principal is ''.
  CREATE TABLE mail (
    message INTEGER NOT NULL, principal TEXT NOT NULL, state TEXT NOT NULL,
    released INTEGER NOT NULL DEFAULT 0, attempt TEXT, PRIMARY KEY (message, principal)
  ) STRICT;
  CREATE INDEX mailByState ON mail (principal, state, message);
  CREATE INDEX mailReleased ON mail (principal, message) WHERE released;

  ALTER TABLE instances ADD COLUMN isReady INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE instances ADD COLUMN firstPermissions TEXT;
  ALTER TABLE principals ADD COLUMN resetAt TEXT;
  ALTER TABLE principals ADD COLUMN resetOff TEXT;
  CREATE INDEX resetsByAgent ON records (record ->> '$.origin.principal') WHERE kind = 'reset';
  ALTER TABLE principals ADD COLUMN cutOff INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE principals ADD COLUMN seat TEXT;
  ALTER TABLE principals ADD COLUMN movedFrom TEXT;
  ALTER TABLE principals ADD COLUMN ownPermissions TEXT;
  CREATE INDEX eventsBySession ON events (data ->> 'session_id') WHERE type IN ('life', 'session');
`,
];

export const JSON_COLUMNS: readonly string[] = [
  "options",
  "variables",
  "endpoints",
  "settings",
  "context",
  "pane",
  "basis",
  "activity",
  "process",
  "launcher",
  "server",
  "data",
  "request",
  "record",
  "sender",
  "attempt",
  "seat",
  "ownPermissions",
];
