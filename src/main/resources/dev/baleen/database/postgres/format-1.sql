CREATE TABLE baleen.format (
  version integer NOT NULL
);

CREATE TABLE baleen.pipelines (
  name            text PRIMARY KEY,
  source_handle   text NOT NULL,              -- names the slot and the publication
  source_baseline text NOT NULL DEFAULT '',   -- what the source looked like when the epoch began
  epoch           text NOT NULL DEFAULT '',   -- random; new with each fresh state
  epoch_run       bigint NOT NULL DEFAULT 0,  -- the run that began the epoch
  last_run        bigint NOT NULL DEFAULT 0,  -- the number that the newest launch took
  fence           bigint NOT NULL DEFAULT 0,  -- the only run that may commit
  head            text NOT NULL DEFAULT '',   -- the last commit's id; empty before the first
  step            bigint NOT NULL DEFAULT 0,  -- commits in this epoch
  version         bigint NOT NULL DEFAULT 0,
  phase           text NOT NULL DEFAULT 'loading',
  source_cursor   text NOT NULL DEFAULT '',
  source_time     timestamptz,
  as_of           timestamptz,
  caught_up_run   bigint NOT NULL DEFAULT 0,
  heartbeat_at    timestamptz,
  load_expected   bigint NOT NULL DEFAULT 0,
  load_done       bigint NOT NULL DEFAULT 0,
  waiting         bigint NOT NULL DEFAULT 0,  -- events that are staged but not yet committed
  -- Events of commits that changed nothing. They are counted with the next version.
  carried_applied   bigint NOT NULL DEFAULT 0,
  carried_stale     bigint NOT NULL DEFAULT 0,
  carried_unchanged bigint NOT NULL DEFAULT 0,
  last_error      text
);

CREATE TABLE baleen.targets (
  id         integer PRIMARY KEY,
  name       text NOT NULL UNIQUE,
  pipeline   text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  adopting   boolean NOT NULL DEFAULT false,  -- it had rows when the epoch began
  stamp      text NOT NULL DEFAULT '',        -- tells the table from one that has taken its name
  has_rows   boolean NOT NULL DEFAULT false,  -- after the last commit
  inserted   bigint NOT NULL DEFAULT 0,
  updated    bigint NOT NULL DEFAULT 0,
  deleted    bigint NOT NULL DEFAULT 0
);

CREATE TABLE baleen.flows (
  pipeline    text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  id          integer NOT NULL,
  source      text NOT NULL,
  target      text NOT NULL,
  declaration text NOT NULL,
  feed_start  text,
  has_rejected boolean NOT NULL DEFAULT false,  -- in this epoch
  -- About the last 50 events, or the last commit's if it had more.
  recent_read  bigint NOT NULL DEFAULT 0,
  recent_stale bigint NOT NULL DEFAULT 0,
  future_warning text,
  source_rows    bigint NOT NULL DEFAULT 0,  -- as of the last poll, scan or snapshot that read any
  heavy_passes   bigint NOT NULL DEFAULT 0,  -- how many in a row changed over a quarter of them
  source_warning text,
  applied     bigint NOT NULL DEFAULT 0,
  stale       bigint NOT NULL DEFAULT 0,
  unchanged   bigint NOT NULL DEFAULT 0,
  rejected    bigint NOT NULL DEFAULT 0,
  conflicts   bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (pipeline, id)
);

CREATE TABLE baleen.versions (
  pipeline      text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  version       bigint NOT NULL,
  commit_id     text NOT NULL,
  parent_id     text NOT NULL,
  batches       text NOT NULL,
  committed_at  timestamptz NOT NULL,
  phase         text NOT NULL,
  source_time   timestamptz,
  source_cursor text NOT NULL,
  applied       bigint NOT NULL,
  stale         bigint NOT NULL,
  unchanged     bigint NOT NULL,
  rejected      bigint NOT NULL,
  conflicts     bigint NOT NULL,
  inserted      bigint NOT NULL,
  updated       bigint NOT NULL,
  deleted       bigint NOT NULL,
  PRIMARY KEY (pipeline, version)
);
CREATE INDEX ON baleen.versions (pipeline, committed_at);

CREATE TABLE baleen.rejects (
  pipeline       text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  version        bigint NOT NULL,
  ordinal        bigint NOT NULL,
  kind           text NOT NULL,  -- bad_event or conflict
  target         text NOT NULL,
  event_position text NOT NULL,
  reason         text NOT NULL,
  event_key      text,
  event_sequence text,
  other_position text,
  raw            text NOT NULL
);
CREATE INDEX ON baleen.rejects (pipeline, version, ordinal);

CREATE TABLE baleen.staged_rejects (
  pipeline       text NOT NULL,
  batch          bigint NOT NULL,
  ordinal        bigint NOT NULL,
  kind           text NOT NULL,
  target         text NOT NULL,
  event_position text NOT NULL,
  reason         text NOT NULL,
  event_key      text,
  event_sequence text,
  other_position text,
  raw            text NOT NULL
);
CREATE INDEX ON baleen.staged_rejects (pipeline, batch);
