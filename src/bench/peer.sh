# Shared by the benchmarks against peers: it builds the one in Flink SQL, and times a run.
peer=$root/src/bench/flink-sql
mvn -B -q -f "$peer/pom.xml" -Dout="$work/peer" process-resources >/dev/null
classpath=$(ls "$work"/peer/*-cdc-3* "$work"/peer/*connector-debezium* "$work"/peer/commons-lang3* | tr '\n' :)$work/peer/*
javac -proc:none -d "$work" -cp "$classpath" "$peer/FlinkSql.java"

applied="SELECT EXISTS (SELECT 1 FROM orders WHERE id = 250000) AND NOT EXISTS (SELECT 1 FROM orders WHERE id = 50000)"
settle() { src -c CHECKPOINT && tgt -c CHECKPOINT; }
source_sum() { src -d "$1" -c "$(checksum orders)"; }
target_sum() { tgt -d "$1" -c "$(checksum orders)"; }
has_arrived() { [ "$(tgt -d "$1" -c "$2")" = t ]; }

# measure LABEL SOURCE TARGET CONDITION COMMAND...
measure() {
  local expected started pid seconds
  expected=$(source_sum "$2")
  settle
  started=$(now)
  "${@:5}" >"$work/run.log" 2>&1 &
  pid=$!
  until has_arrived "$3" "$4"; do
    kill -0 $pid || { cat "$work/run.log"; exit 1; }
    sleep 0.5
  done
  seconds=$(since "$started")
  echo "$1 $seconds $(peak_mb $pid)" >>"$work/results"
  sleep 2
  [ "$(target_sum "$3")" = "$expected" ] || { echo "$1: the target differs"; exit 1; }
  kill -9 $pid
  wait $pid 2>/dev/null || true
}

flink_sql() {
  exec java -Xmx2g --add-opens=java.base/java.util=ALL-UNNAMED -Djava.io.tmpdir="$work" -cp "$work:$classpath" \
    FlinkSql "$source_port" "$target_port" "$@"
}

summarize() {
  sort -k1,2 -k3,3n "$work/results" | awk '
    { key = $1 " " $2; if (!count[key]++) keys[++n] = key; seconds[key, count[key]] = $3; if ($4 > peak[key]) peak[key] = $4 }
    END {
      for (i = 1; i <= n; i++) {
        key = keys[i]; median[i] = seconds[key, int((count[key] + 1) / 2)]
        printf "%-18s median %5.1f s (%s to %s), peak %d MB", key, median[i], seconds[key, 1], seconds[key, count[key]], peak[key]
        if (i % 2 == 0) printf "; Baleen has %.1f times its rate", median[i] / median[i - 1]
        print ""
      }
    }'
}
