# Shared by the benchmarks on the table orders, which has ten columns, in PostgreSQL.
columns="id bigint, customer text, status text, city text, note text,
  quantity int, amount numeric(18,2), updated_at timestamptz, due date, paid boolean"
values="'customer ' || n % 50000 AS customer, 'open' AS status, 'city ' || n % 977 AS city, md5(n::text) AS note,
  n % 100 AS quantity, (n % 100000 / 100.0)::numeric(18,2) AS amount"
add_key="ALTER TABLE orders ADD PRIMARY KEY (id)"

# rows FIRST LAST [TIME]
rows() {
  echo "INSERT INTO orders SELECT n, $values, ${3:-now()}, date '2026-01-01' + (n % 365)::int, n % 2 = 0 FROM generate_series($1, $2) n"
}
source_sum() { src -d "$1" -c "$(checksum "${2:-orders}")"; }

# Every run's target has the fillfactor of the tables that Baleen creates.
new_target() { tgt -c "CREATE DATABASE $1" && tgt -d "$1" -c "CREATE TABLE orders ($columns) WITH (fillfactor = 90)" -c "$add_key"; }

# new_source DATABASE ROWS [TIME]
new_source() {
  src -c "CREATE DATABASE $1"
  src -d "$1" -c "CREATE TABLE orders ($columns)" -c "$(rows 1 "${@:2}")" -c "$add_key" -c "VACUUM ANALYZE" \
    -c "CREATE PUBLICATION peer FOR TABLE orders"
}

# mirror SOURCE TARGET RETAIN: a pipeline with Baleen's defaults, named after its target.
mirror() {
  new_target "$2"
  pipeline "$2" "$1" orders
  sed -i "/^target/s|/$1'|/$2'|; \$a history: {retain: $3}" "$work/$2.yaml"
}
run_baleen() { exec "$root/baleen" run "$work/$1.yaml" "${@:2}"; }
catch_up() { "$root/baleen" run "$work/$1.yaml" --until-caught-up 2>/dev/null; }

# loaded ROWS: the condition that a load has ended. A count of all rows would slow down the run that it waits for.
loaded() { echo "SELECT count(*) = 200 FROM orders WHERE id = ANY (ARRAY(SELECT $1 / 200 * generate_series(1, 200)))"; }

# measure_copy LABEL SOURCE: the fastest plain way to load a table, into a bare one whose key is added afterwards.
pipe_copy() { src -d "$1" -c "COPY orders TO STDOUT" | tgt -d copy -1 -c "CREATE TABLE orders ($columns)" -c "COPY orders FROM STDIN" -c "$add_key"; }
measure_copy() {
  tgt -c "CREATE DATABASE copy"
  measure_to_exit "$1" copy pipe_copy "$2"
  drop_target copy
}

drop_target() { tgt -c "DROP DATABASE $1 WITH (FORCE)" && rm -rf "$work/.baleen/$1"; }
clean_up() {
  for server in src tgt; do
    $server -c "SELECT format('DROP DATABASE %I WITH (FORCE);', datname) FROM pg_database WHERE datname !~ '^(postgres|template.)$'" | $server
  done
  rm -rf "$work/.baleen"
}
