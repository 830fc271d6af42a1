-- The script for PostgreSQL explains the columns.

CREATE TABLE IF NOT EXISTS baleen.waits (
  pipeline varchar(63) PRIMARY KEY,
  reason longtext NOT NULL
) $options;

CREATE TABLE IF NOT EXISTS baleen.reloads (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  cause varchar(200) NOT NULL,
  reason longtext NOT NULL,
  only_keys longtext,
  missing_rows varchar(20) NOT NULL,
  allows_mass_delete boolean NOT NULL,
  progress longtext NOT NULL,
  requested_at datetime(6) NOT NULL,
  finished_at datetime(6),
  superseded boolean NOT NULL DEFAULT false,
  inserted bigint NOT NULL DEFAULT 0,
  updated bigint NOT NULL DEFAULT 0,
  deleted bigint NOT NULL DEFAULT 0,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow, cause)
) $options;

CREATE TABLE IF NOT EXISTS baleen.written_tables (
  id integer PRIMARY KEY,
  pipeline varchar(63) NOT NULL,
  kept_before bigint NOT NULL,
  kept_any boolean NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE
) $options;

INSERT IGNORE INTO baleen.written_tables
  SELECT id, pipeline, 0, true FROM baleen.targets $end;

CREATE TABLE IF NOT EXISTS baleen.upgraded_targets (
  id integer PRIMARY KEY,
  FOREIGN KEY (id) REFERENCES baleen.targets (id) ON DELETE CASCADE
) $options;

INSERT IGNORE INTO baleen.upgraded_targets SELECT id FROM baleen.targets $end;

CREATE TABLE IF NOT EXISTS baleen.resumed_flows (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  source_cursor longtext NOT NULL,
  attempts integer NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
) $options;

CREATE TABLE IF NOT EXISTS baleen.holds (
  target integer PRIMARY KEY,
  kind varchar(20) NOT NULL,
  code varchar(40) NOT NULL DEFAULT '',
  reason longtext NOT NULL,
  held_at datetime(6) NOT NULL,
  repeats integer NOT NULL DEFAULT 0,
  retry_asked boolean NOT NULL DEFAULT false,
  restarting boolean NOT NULL DEFAULT false,
  may_drop boolean NOT NULL DEFAULT false,
  dropping boolean NOT NULL DEFAULT false,
  begins_again boolean NOT NULL DEFAULT false,
  parked longtext NOT NULL,
  FOREIGN KEY (target) REFERENCES baleen.targets (id) ON DELETE CASCADE
) $options;

CREATE TABLE IF NOT EXISTS baleen.waiting_pages (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  page bigint NOT NULL,
  part integer NOT NULL,
  committed boolean NOT NULL,
  changes longblob NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow, page, part)
) $options;

CREATE TABLE IF NOT EXISTS baleen.earlier_changes (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  encoded longtext NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
) $options;

CREATE TABLE IF NOT EXISTS baleen.source_keys (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  encoded longtext NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
) $options;

CREATE TABLE IF NOT EXISTS baleen.table_states (
  pipeline varchar(63) NOT NULL,
  target varchar(300) NOT NULL,
  from_version bigint NOT NULL,
  until_version bigint,
  state varchar(20) NOT NULL,
  reason longtext,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, target, from_version)
) $options;

CREATE TABLE IF NOT EXISTS baleen.pin_evidence (
  pipeline varchar(63) NOT NULL,
  pin varchar(100) NOT NULL,
  number integer NOT NULL,
  target varchar(300),
  kind varchar(20) NOT NULL,
  label varchar(100) NOT NULL,
  statement longtext NOT NULL,
  FOREIGN KEY (pipeline, pin) REFERENCES baleen.pins (pipeline, name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, pin, number)
) $options;

CREATE TABLE IF NOT EXISTS baleen.pin_events (
  pipeline varchar(63) NOT NULL,
  pin varchar(100) NOT NULL,
  target varchar(300) NOT NULL,
  version bigint NOT NULL,
  ordinal bigint NOT NULL,
  state varchar(20) NOT NULL,
  fields longtext NOT NULL,
  FOREIGN KEY (pipeline, pin) REFERENCES baleen.pins (pipeline, name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, pin, version, ordinal)
) $options;

CREATE TABLE IF NOT EXISTS baleen.finished_runs (
  pipeline varchar(63) PRIMARY KEY,
  run bigint NOT NULL,
  ended_at datetime(6) NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE
) $options;

CREATE TABLE IF NOT EXISTS baleen.schema_changes (
  pipeline varchar(63) NOT NULL,
  number bigint NOT NULL,
  description longtext NOT NULL,
  version bigint,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, number)
) $options;

CREATE TABLE IF NOT EXISTS baleen.column_renames (
  pipeline varchar(63) NOT NULL,
  target integer NOT NULL,
  number bigint NOT NULL,
  old_name varchar(64) NOT NULL,
  new_name varchar(64) NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, target, number)
) $options;

CREATE TABLE IF NOT EXISTS baleen.shaped_flows (
  pipeline varchar(63) NOT NULL,
  target integer NOT NULL,
  flow integer NOT NULL,
  encoded longtext NOT NULL,
  key_id varchar(63) NOT NULL,
  key_fingerprint varchar(255),
  excluded longtext NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, target, flow)
) $options;

CREATE TABLE IF NOT EXISTS baleen.created_tables (
  pipeline varchar(63) NOT NULL,
  id integer NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, id)
) $options;

CREATE TABLE IF NOT EXISTS baleen.row_markers (
  pipeline varchar(63) NOT NULL,
  id integer NOT NULL,
  soft_delete_column text,
  valid_to_current text NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, id)
) $options;

CREATE TABLE IF NOT EXISTS baleen.verifications (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  checked_at datetime(6),
  agreed_at datetime(6),
  differences bigint NOT NULL DEFAULT 0,
  warning longtext,
  recorded_at datetime(6),
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
) $options;

UPDATE baleen.rejects r JOIN (
    SELECT DISTINCT pipeline, version FROM baleen.rejects GROUP BY pipeline, version, ordinal HAVING count(*) > 1) d
  ON d.pipeline = r.pipeline AND d.version = r.version
  SET r.ordinal = r.id $end;

CREATE TABLE IF NOT EXISTS baleen.reject_states (
  pipeline varchar(63) NOT NULL,
  version bigint NOT NULL,
  ordinal bigint NOT NULL,
  flow integer,
  state varchar(20) NOT NULL DEFAULT 'quarantined',
  last_reason longtext,
  resolved_at datetime(6),
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, version, ordinal)
) $options;

INSERT IGNORE INTO baleen.reject_states (pipeline, version, ordinal)
  SELECT pipeline, version, ordinal FROM baleen.rejects WHERE kind = 'bad_event' $end;

CREATE TABLE IF NOT EXISTS baleen.replays (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  id varchar(40) NOT NULL,
  last_version bigint NOT NULL,
  reader varchar(40) NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
) $options;

CREATE TABLE IF NOT EXISTS baleen.widened_targets (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  run bigint NOT NULL,
  generation bigint NOT NULL,
  changes integer NOT NULL,
  encoded longtext NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
) $options;

CREATE TABLE IF NOT EXISTS baleen.prepared_tables (
  target integer PRIMARY KEY,
  digest bigint NOT NULL,
  FOREIGN KEY (target) REFERENCES baleen.targets (id) ON DELETE CASCADE
) $options;

CREATE TABLE IF NOT EXISTS baleen.changed_tables (
  pipeline varchar(63) NOT NULL,
  version bigint NOT NULL,
  target integer NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, version, target)
) $options;

CREATE TABLE IF NOT EXISTS baleen.full_vacuums (
  pipeline varchar(63) NOT NULL,
  id varchar(40) NOT NULL,
  until_version bigint NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, id)
) $options;

INSERT IGNORE INTO baleen.full_vacuums SELECT name, 'format 1', version FROM baleen.pipelines $end;

CREATE TABLE IF NOT EXISTS baleen.skipped_tables (
  pipeline varchar(63) NOT NULL,
  number integer NOT NULL,
  source longtext NOT NULL,
  target longtext NOT NULL,
  gone boolean NOT NULL,
  reason longtext NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, number)
) $options;

CREATE TABLE IF NOT EXISTS baleen.joined_flows (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  run bigint NOT NULL,
  source longtext NOT NULL,
  encoded longtext,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
) $options;

CREATE TABLE IF NOT EXISTS baleen.tuned_tables (
  pipeline varchar(63) NOT NULL,
  flow integer NOT NULL,
  load_run bigint NOT NULL,
  digest bigint NOT NULL,
  warning longtext,
  refused longtext NOT NULL,
  FOREIGN KEY (pipeline, flow) REFERENCES baleen.flows (pipeline, id) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, flow)
) $options;

CREATE TABLE IF NOT EXISTS baleen.guarded_tables (
  id integer PRIMARY KEY,
  checked boolean NOT NULL DEFAULT false,
  reloaded_from datetime(6),
  FOREIGN KEY (id) REFERENCES baleen.histories (id) ON DELETE CASCADE
) $options;

CREATE TABLE IF NOT EXISTS baleen.erasures (
  pipeline varchar(63) NOT NULL,
  number bigint NOT NULL,
  target varchar(300) NOT NULL,
  erased longtext NOT NULL,
  row_count bigint NOT NULL,
  version bigint NOT NULL,
  erased_at datetime(6) NOT NULL,
  erased_by longtext NOT NULL,
  salt varchar(64) NOT NULL,
  key_digest varchar(64),
  lifted_at datetime(6),
  lifted_by longtext,
  PRIMARY KEY (pipeline, number)
) $options;

CREATE TABLE IF NOT EXISTS baleen.erased_columns (
  pipeline varchar(63) NOT NULL,
  number bigint NOT NULL,
  target varchar(300) NOT NULL,
  name varchar(255) NOT NULL,
  PRIMARY KEY (pipeline, number, name)
) $options;

CREATE TABLE IF NOT EXISTS baleen.clean_columns (
  pipeline varchar(63) NOT NULL,
  target varchar(300) NOT NULL,
  name varchar(255) NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, target, name)
) $options;

CREATE TABLE IF NOT EXISTS baleen.scd2_histories (
  history integer PRIMARY KEY,
  sequence_columns integer NOT NULL,
  FOREIGN KEY (history) REFERENCES baleen.histories (id) ON DELETE CASCADE
) $options;

CREATE TABLE IF NOT EXISTS baleen.broken_pins (
  pipeline varchar(63) NOT NULL,
  pin varchar(100) NOT NULL,
  history integer NOT NULL,
  version bigint NOT NULL,
  FOREIGN KEY (pipeline, pin) REFERENCES baleen.pins (pipeline, name) ON DELETE CASCADE,
  PRIMARY KEY (history, version, pin)
) $options;

CREATE TABLE IF NOT EXISTS baleen.programs (
  pipeline varchar(63) PRIMARY KEY,
  encoded longtext NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE
) $options;

CREATE TABLE IF NOT EXISTS baleen.program_runs (
  pipeline varchar(63) NOT NULL,
  job varchar(100) NOT NULL,
  epoch varchar(100) NOT NULL,
  run bigint NOT NULL,
  retain_ms bigint NOT NULL,
  bounded boolean NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE,
  PRIMARY KEY (pipeline, job)
) $options;

CREATE TABLE IF NOT EXISTS baleen.one_time_options (
  pipeline varchar(63) NOT NULL,
  flag varchar(30) NOT NULL,
  request_id varchar(100) NOT NULL,
  run bigint NOT NULL,
  PRIMARY KEY (pipeline, flag, request_id),
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE
) $options;

CREATE TABLE IF NOT EXISTS baleen.lock_holders (
  pipeline varchar(63) PRIMARY KEY,
  run bigint NOT NULL,
  FOREIGN KEY (pipeline) REFERENCES baleen.pipelines (name) ON DELETE CASCADE
) $options;

CREATE TABLE IF NOT EXISTS baleen.staged_pages_0 (
  batch bigint NOT NULL,
  page bigint NOT NULL,
  target integer NOT NULL,
  row_count integer NOT NULL,
  types text NOT NULL,
  data longblob NOT NULL,
  PRIMARY KEY (batch, page)
) $options;

CREATE TABLE IF NOT EXISTS baleen.staged_pages_1 LIKE baleen.staged_pages_0 $end;

CREATE TABLE IF NOT EXISTS baleen.staged_pages_2 LIKE baleen.staged_pages_0 $end;
