-- What a running job waits for, in words for people. It has no row while the job waits for nothing.
CREATE TABLE baleen.waits (
  pipeline text PRIMARY KEY,
  reason   text NOT NULL
);

-- Under a publication FOR ALL TABLES, a table without a primary key needs this for its deletes.
-- Staging and history tables get the same when their pipeline starts.
ALTER TABLE baleen.staged_rejects REPLICA IDENTITY FULL;
ALTER TABLE baleen.rejects REPLICA IDENTITY FULL;

-- A request to read a flow's table again, or some of its keys.
CREATE TABLE baleen.reloads (
  pipeline     text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  flow         integer NOT NULL,
  cause        text NOT NULL,   -- identifies the request, so that a replayed log cannot repeat it
  reason       text NOT NULL,   -- the same in words for people
  only_keys    text,            -- NULL for the whole table
  missing_rows text NOT NULL,   -- what becomes of rows that the source lacks
  allows_mass_delete boolean NOT NULL,
  progress     text NOT NULL,   -- where the reader resumes; committed with the rows before it
  requested_at timestamptz NOT NULL,
  finished_at  timestamptz,
  superseded   boolean NOT NULL DEFAULT false,  -- a later request has taken its place
  -- What the table's commits have done while the request was open.
  inserted     bigint NOT NULL DEFAULT 0,
  updated      bigint NOT NULL DEFAULT 0,
  deleted      bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (pipeline, flow, cause)
);

-- A table that a pipeline writes or has written, and which of its rows on_truncate: ignore has kept.
CREATE TABLE baleen.written_tables (
  id          integer PRIMARY KEY,
  pipeline    text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  kept_before bigint NOT NULL,  -- rows that were last written before this log position; 0 for none
  kept_any    boolean NOT NULL  -- state cannot tell, so any row that the source lacks
);
INSERT INTO baleen.written_tables SELECT id, pipeline, 0, true FROM baleen.targets;

-- The targets that were written under format 1. Their users may count on their triggers and foreign keys.
CREATE TABLE baleen.upgraded_targets (
  id integer PRIMARY KEY REFERENCES baleen.targets ON DELETE CASCADE
);
INSERT INTO baleen.upgraded_targets SELECT id FROM baleen.targets;

-- A flow whose target was at the source cursor when this epoch began, so that its log can be read on.
CREATE TABLE baleen.resumed_flows (
  pipeline      text NOT NULL,
  flow          integer NOT NULL,
  source_cursor text NOT NULL,
  attempts      integer NOT NULL,  -- how many epochs in a row have begun at that cursor
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
);

-- A target table that is held, or has been.
CREATE TABLE baleen.holds (
  target       integer PRIMARY KEY REFERENCES baleen.targets ON DELETE CASCADE,
  kind         text NOT NULL,
  code         text NOT NULL DEFAULT '',
  reason       text NOT NULL DEFAULT '',
  held_at      timestamptz NOT NULL,
  repeats      integer NOT NULL DEFAULT 0,      -- how often it has failed while it was held
  retry_asked  boolean NOT NULL DEFAULT false,
  restarting   boolean NOT NULL DEFAULT false,  -- the job has yet to restart for the last change
  may_drop     boolean NOT NULL DEFAULT false,  -- someone has asked for a reload, at the cost of waiting events
  dropping     boolean NOT NULL DEFAULT false,  -- its events do not wait, and a reload follows
  begins_again boolean NOT NULL DEFAULT false,  -- the committer is to give it a new generation
  parked       text NOT NULL DEFAULT ''         -- its batches that wait in the staging tables
);

-- The changes that a log has given for a held flow, in numbered pages.
CREATE TABLE baleen.waiting_pages (
  pipeline  text NOT NULL,
  flow      integer NOT NULL,
  page      bigint NOT NULL,
  part      integer NOT NULL,
  committed boolean NOT NULL,  -- the source cursor has passed its changes
  changes   bytea NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow, page, part)
);

-- The schema changes that a flow with waiting pages had followed when it was bound afresh.
CREATE TABLE baleen.earlier_changes (
  pipeline text NOT NULL,
  flow     integer NOT NULL,
  encoded  text NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
);

-- The keys of a flow's source table, by which the flow can be bound while that table is unfit or gone.
CREATE TABLE baleen.source_keys (
  pipeline text NOT NULL,
  flow     integer NOT NULL,
  encoded  text NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
);

-- The versions in which a table was not current.
CREATE TABLE baleen.table_states (
  pipeline      text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  target        text NOT NULL,
  from_version  bigint NOT NULL,
  until_version bigint,  -- the first in which it had another state; NULL while it has this one
  state         text NOT NULL,
  reason        text,
  PRIMARY KEY (pipeline, target, from_version)
);

-- What was known about a version when it was pinned. No row is ever changed.
CREATE TABLE baleen.pin_evidence (
  pipeline  text NOT NULL,
  pin       text NOT NULL,
  number    integer NOT NULL,
  target    text,           -- NULL if it concerns all tables
  kind      text NOT NULL,  -- fact, remark or doubt
  label     text NOT NULL,
  statement text NOT NULL,
  FOREIGN KEY (pipeline, pin) REFERENCES baleen.pins (pipeline, name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, pin, number)
);

-- The bad events that a pinned version lacks.
CREATE TABLE baleen.pin_events (
  pipeline text NOT NULL,
  pin      text NOT NULL,
  target   text NOT NULL,
  version  bigint NOT NULL,  -- with the ordinal, its row in baleen.rejects
  ordinal  bigint NOT NULL,
  state    text NOT NULL,    -- quarantined, dismissed or replayed_later
  fields   text NOT NULL,    -- a JSON object of the values that could be read
  FOREIGN KEY (pipeline, pin) REFERENCES baleen.pins (pipeline, name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, pin, version, ordinal)
);

-- The last run that has ended because it had caught up.
CREATE TABLE baleen.finished_runs (
  pipeline text PRIMARY KEY REFERENCES baleen.pipelines ON DELETE CASCADE,
  run      bigint NOT NULL,
  ended_at timestamptz NOT NULL
);

-- The schema changes that have been followed. They outlast a resync.
CREATE TABLE baleen.schema_changes (
  pipeline    text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  number      bigint NOT NULL,
  description text NOT NULL,
  version     bigint,           -- the first version that has it; NULL until the target is altered
  PRIMARY KEY (pipeline, number)
);

-- The columns of targets that have yet to be renamed, in order. A new name is always a free one.
CREATE TABLE baleen.column_renames (
  pipeline text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  target   integer NOT NULL,
  number   bigint NOT NULL,
  old_name text NOT NULL,
  new_name text NOT NULL,
  PRIMARY KEY (pipeline, target, number)
);

-- What rename and mask have made of a flow's columns. A row outlasts its flow, as the table does.
CREATE TABLE baleen.shaped_flows (
  pipeline        text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  target          integer NOT NULL,
  flow            integer NOT NULL,
  encoded         text NOT NULL,
  key_id          text NOT NULL,
  key_fingerprint text,  -- a slow, salted hash of mask_key, if a column is hashed
  excluded        text NOT NULL,  -- the source's columns that the flow leaves out, one on each line
  PRIMARY KEY (pipeline, target, flow)
);

-- The target tables that Baleen has created, and so may give the columns that a flow's options need.
CREATE TABLE baleen.created_tables (
  pipeline text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  id       integer NOT NULL,
  PRIMARY KEY (pipeline, id)
);

-- How a target's rows say that they are deleted or current, if an option has changed that.
CREATE TABLE baleen.row_markers (
  pipeline           text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  id                 integer NOT NULL,
  soft_delete_column text,
  valid_to_current   text NOT NULL,  -- one value on each line
  PRIMARY KEY (pipeline, id)
);

-- The last comparison of a flow's target with its source.
CREATE TABLE baleen.verifications (
  pipeline    text NOT NULL,
  flow        integer NOT NULL,
  checked_at  timestamptz,  -- when the last one began that was carried through
  agreed_at   timestamptz,  -- when the last one began after which the two agreed
  differences bigint NOT NULL DEFAULT 0,
  warning     text,
  recorded_at timestamptz,
  PRIMARY KEY (pipeline, flow),
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows ON DELETE CASCADE
);

-- Two subtasks could give their rejects the same ordinal, which now identifies one in its version.
UPDATE baleen.rejects r SET ordinal = n.ordinal
FROM (SELECT ctid AS place, row_number() OVER (PARTITION BY pipeline, version ORDER BY ordinal) AS ordinal
      FROM baleen.rejects WHERE (pipeline, version) IN (
        SELECT pipeline, version FROM baleen.rejects GROUP BY pipeline, version, ordinal HAVING count(*) > 1)) n
WHERE r.ctid = n.place;

-- What has become of each bad event in baleen.rejects.
CREATE TABLE baleen.reject_states (
  pipeline    text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  version     bigint NOT NULL,
  ordinal     bigint NOT NULL,
  flow        integer,                              -- NULL if format 1 has stored the event
  state       text NOT NULL DEFAULT 'quarantined',  -- or replayed, or dismissed
  last_reason text,                                 -- why the last replay has left it in quarantine
  resolved_at timestamptz,
  PRIMARY KEY (pipeline, version, ordinal)
);
INSERT INTO baleen.reject_states (pipeline, version, ordinal)
  SELECT pipeline, version, ordinal FROM baleen.rejects WHERE kind = 'bad_event';

-- An open request to replay a flow's quarantined events.
CREATE TABLE baleen.replays (
  pipeline     text NOT NULL,
  flow         integer NOT NULL,
  id           text NOT NULL,
  last_version bigint NOT NULL,
  reader       text NOT NULL,  -- the last reader whose notice has been committed
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
);

-- The columns of a flow's target, after someone has widened one under a running job.
CREATE TABLE baleen.widened_targets (
  pipeline   text NOT NULL,
  flow       integer NOT NULL,
  run        bigint NOT NULL,
  generation bigint NOT NULL,
  changes    integer NOT NULL,  -- how many schema changes the flow had then
  encoded    text NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
);

-- What a target and its staging and before-image tables were last prepared for, so that a restart can pass it over.
CREATE TABLE baleen.prepared_tables (
  target integer PRIMARY KEY REFERENCES baleen.targets ON DELETE CASCADE,
  digest bigint NOT NULL
);

-- The tables for which a version has before-images that vacuum has yet to see.
CREATE TABLE baleen.changed_tables (
  pipeline text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  version  bigint NOT NULL,
  target   integer NOT NULL,
  PRIMARY KEY (pipeline, version, target)
);

-- A request that vacuum visit every table, until this version has expired.
CREATE TABLE baleen.full_vacuums (
  pipeline      text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  id            text NOT NULL,
  until_version bigint NOT NULL,
  PRIMARY KEY (pipeline, id)
);
INSERT INTO baleen.full_vacuums SELECT name, 'format 1', version FROM baleen.pipelines;

-- A table that a pattern matches and no flow reads.
CREATE TABLE baleen.skipped_tables (
  pipeline text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  number   integer NOT NULL,
  source   text NOT NULL,
  target   text NOT NULL,
  gone     boolean NOT NULL,  -- it was mirrored until it was dropped or renamed
  reason   text NOT NULL,
  PRIMARY KEY (pipeline, number)
);

-- A pattern's flow that has joined or left a running job.
CREATE TABLE baleen.joined_flows (
  pipeline text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  flow     integer NOT NULL,
  run      bigint NOT NULL,
  source   text NOT NULL,
  encoded  text,  -- its two tables when it joined; NULL once it has left
  PRIMARY KEY (pipeline, flow)
);

-- The flows whose targets have their statistics and their copied indexes.
CREATE TABLE baleen.tuned_tables (
  pipeline text NOT NULL,
  flow     integer NOT NULL,
  load_run bigint NOT NULL,  -- the run in which the load began that the statistics followed
  digest   bigint NOT NULL,  -- the run and the columns for which the indexes were compared
  warning  text,
  refused  text NOT NULL,    -- a digest of each index that a row has kept from being built
  PRIMARY KEY (pipeline, flow),
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows ON DELETE CASCADE
);

-- A pinned table whose triggers save the rows that other sessions change.
CREATE TABLE baleen.guarded_tables (
  id       integer PRIMARY KEY REFERENCES baleen.histories ON DELETE CASCADE,
  checked  boolean NOT NULL DEFAULT false,  -- the triggers have been made for its present columns
  reloaded_from timestamptz                 -- its hand edits up to then are settled when its reload has ended
);

-- What baleen erase has removed, without the values. Dropping the pipeline leaves these rows.
CREATE TABLE baleen.erasures (
  pipeline   text NOT NULL,
  number     bigint NOT NULL,
  target     text NOT NULL,
  erased     text NOT NULL,    -- the keys and columns, in words for people
  row_count  bigint NOT NULL,  -- the rows and before-images that it has changed
  version    bigint NOT NULL,  -- the latest at the time
  erased_at  timestamptz NOT NULL,
  erased_by  text NOT NULL,
  salt       text NOT NULL,    -- the same for all erasures of a table
  key_digest text,             -- NULL for all keys
  lifted_at  timestamptz,
  lifted_by  text,
  PRIMARY KEY (pipeline, number)
);

-- The columns that an erasure blanks, by their present names. One that has none removes its key.
CREATE TABLE baleen.erased_columns (
  pipeline text NOT NULL,
  number   bigint NOT NULL,
  target   text NOT NULL,
  name     text NOT NULL,
  PRIMARY KEY (pipeline, number, name)
);

-- The masked or excluded columns that hold no clear value in any version.
CREATE TABLE baleen.clean_columns (
  pipeline text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  target   text NOT NULL,
  name     text NOT NULL,
  PRIMARY KEY (pipeline, target, name)
);

-- An SCD2 table. That many of its last row keys start a row's validity, and of its last columns end it.
CREATE TABLE baleen.scd2_histories (
  history          integer PRIMARY KEY REFERENCES baleen.histories ON DELETE CASCADE,
  sequence_columns integer NOT NULL
);

-- The last moment of a day or a time, for the *_valid_at functions. Without a zone it is a wall time, given as UTC.
CREATE FUNCTION baleen.last_moment(point text, zone text) RETURNS timestamptz
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  is_day boolean := point ~ '^\d{4}-\d\d-\d\d$';
  wall timestamp := point::timestamp + CASE WHEN is_day THEN interval '1 day' ELSE '0' END;
  earlier timestamptz;
BEGIN
  IF point ~* ':.*(z|utc|gmt|[+-][\d:]+)$' THEN
    IF zone IS NULL THEN
      RAISE '[USAGE] % has a zone, and the table''s validity has none. Leave it out.', point;
    END IF;
    RETURN point::timestamptz;
  END IF;
  -- Of two equal wall times, timezone() takes the later. The offset of the day before gives the earlier.
  IF NOT is_day AND zone !~ '^[+-]' THEN
    earlier := timezone(zone, wall - interval '1 day') + interval '24 hours';
    IF timezone(zone, timezone(zone, wall)) <> wall
      OR (earlier <> timezone(zone, wall) AND timezone(zone, earlier) = wall) THEN
      RAISE '[USAGE] % happens twice or never in %, so it needs an offset.', point, zone;
    END IF;
  END IF;
  RETURN CASE WHEN zone ~ '^[+-]' THEN timezone(zone::interval, wall) ELSE timezone(coalesce(zone, 'UTC'), wall) END
    - CASE WHEN is_day THEN interval '1 microsecond' ELSE '0' END;
END
$$;

-- A table that lacked its pin's checksum when that was last checked.
CREATE TABLE baleen.broken_pins (
  pipeline text NOT NULL,
  pin      text NOT NULL,
  history  integer NOT NULL,
  version  bigint NOT NULL,
  FOREIGN KEY (pipeline, pin) REFERENCES baleen.pins ON DELETE CASCADE,
  PRIMARY KEY (history, version, pin)
);

-- It runs with its owner's rights, so that the grants of earlier readers are still enough.
CREATE FUNCTION baleen.is_broken(history integer, version bigint) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'SELECT EXISTS (SELECT FROM baleen.broken_pins b WHERE b.history = $1 AND b.version = $2)';

ALTER FUNCTION baleen.version_of RENAME TO resolve_version;

-- Also refuses a broken pin. An empty table has lost nothing if its rows are saved as hand edits.
CREATE FUNCTION baleen.version_of(table_name text, ref text, relation regclass) RETURNS bigint
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  history integer := (SELECT id FROM baleen.histories WHERE name = table_name);
  images regclass := to_regclass('baleen.pinned_' || to_hex(history));
  edited boolean;
  v bigint;
BEGIN
  IF images IS NOT NULL THEN
    EXECUTE 'SELECT EXISTS (SELECT FROM ' || images || ' WHERE pin = 9223372036854775807)' INTO edited;
  END IF;
  v := baleen.resolve_version(table_name, ref, CASE WHEN edited THEN images ELSE relation END);
  IF baleen.is_broken(history, v) THEN
    RAISE '[HISTORY_LOST] Version % of % has lost its checksum. Put the rows back, then run baleen verify --pins.', v, table_name;
  END IF;
  RETURN v;
END
$$;

-- The settings and flows of the Flink program that has last launched a pipeline, for the commands.
CREATE TABLE baleen.programs (
  pipeline text PRIMARY KEY REFERENCES baleen.pipelines ON DELETE CASCADE,
  encoded  text NOT NULL
);

-- The run that each job of a Flink program has launched.
CREATE TABLE baleen.program_runs (
  pipeline  text NOT NULL REFERENCES baleen.pipelines ON DELETE CASCADE,
  job       text NOT NULL,
  epoch     text NOT NULL,
  run       bigint NOT NULL,
  retain_ms bigint NOT NULL,  -- 0 if history is off
  bounded   boolean NOT NULL,
  PRIMARY KEY (pipeline, job)
);

-- The run in which a deployment has used --resync or --allow-mass-delete.
CREATE TABLE baleen.one_time_options (
  pipeline   text REFERENCES baleen.pipelines ON DELETE CASCADE,
  flag       text,
  request_id text,
  run        bigint NOT NULL,
  PRIMARY KEY (pipeline, flag, request_id)
);

-- The run that has last taken the writer lock.
CREATE TABLE baleen.lock_holders (
  pipeline text PRIMARY KEY REFERENCES baleen.pipelines ON DELETE CASCADE,
  run      bigint NOT NULL
);

-- Rows of a first load on their way to a commit, many to a page. Batches rotate through the three tables.
CREATE TABLE baleen.staged_pages_0 (
  batch     bigint,
  page      bigint,
  target    integer NOT NULL,
  row_count integer NOT NULL,
  types     text NOT NULL,    -- the kind and a digest of each column's type
  data      bytea NOT NULL,
  PRIMARY KEY (batch, page)
);
-- A page is too short-lived to compress. ONLY keeps the upgrade from locking this new table in advance.
ALTER TABLE ONLY baleen.staged_pages_0 ALTER data SET STORAGE EXTERNAL;
CREATE TABLE baleen.staged_pages_1 (LIKE baleen.staged_pages_0 INCLUDING ALL);
CREATE TABLE baleen.staged_pages_2 (LIKE baleen.staged_pages_0 INCLUDING ALL);
