# Shared by the benchmarks against peers: it builds those that run on Flink, and times a run.
peer=$root/src/bench/flink-sql
mvn -B -q -f "$peer/pom.xml" -Dout="$work/peer" process-resources >/dev/null
classpath=$(ls "$work"/peer/*-cdc-3* "$work"/peer/*connector-debezium* "$work"/peer/commons-lang3* | tr '\n' :)$work/peer/*
javac -proc:none -d "$work" -cp "$classpath" "$peer"/*.java

settle() { src -c CHECKPOINT && tgt -c CHECKPOINT; }
source_sum() { src -d "$1" -c "$(checksum orders)"; }
target_sum() { tgt -d "$1" -c "$(checksum orders)"; }
has_arrived() { [ "$(tgt -d "$1" -c "$2")" = t ]; }
agree() { [ "$2" = "$3" ] || { echo "$1: the target differs" >&2; exit 1; }; }

# The process's own CPU seconds and peak memory; the servers' are not counted.
usage() { echo "$(awk '{ print ($14 + $15) / 100 }' "/proc/$1/stat") $(peak_mb "$1")"; }
record() { echo "$1 $2 $(usage "$3")" | tee -a "$work/results"; }

# measure LABEL SOURCE TARGET CONDITION COMMAND...
measure() {
  local expected started pid
  expected=$(source_sum "$2")
  settle
  started=$(now)
  "${@:5}" >"$work/run.log" 2>&1 &
  pid=$!
  until has_arrived "$3" "$4"; do
    kill -0 $pid || { cat "$work/run.log"; exit 1; }
    sleep 0.5
  done
  record "$1" "$(since "$started")" $pid
  sleep 2
  agree "$1" "$(target_sum "$3")" "$expected"
  kill -9 $pid
  wait $pid 2>/dev/null || true
}

# measure_to_exit LABEL COMMAND...
measure_to_exit() {
  local started pid used="0 0" latest
  settle
  started=$(now)
  "${@:2}" >"$work/run.log" 2>&1 &
  pid=$!
  while latest=$(usage $pid 2>/dev/null) && [[ $latest =~ ^[0-9.]+\ [0-9]+$ ]]; do used=$latest && sleep 0.2; done
  wait $pid || { cat "$work/run.log"; exit 1; }
  echo "$1 $(since "$started") $used" | tee -a "$work/results"
}

flink_sql() {
  exec java -Xmx2g --add-opens=java.base/java.util=ALL-UNNAMED -Djava.io.tmpdir="$work" -cp "$work:$classpath" \
    FlinkSql "$source_port" "$target_port" "$@"
}

# A workload's lines are compared with the one that is called baleen, which sorts first.
summarize() {
  sort -k1,2 -k3,3n "$work/results" | awk '
    { key = $1 " " $2; if (!count[key]++) keys[++n] = key; seconds[key, count[key]] = $3; cpu[key] += $4; if ($5 > peak[key]) peak[key] = $5 }
    END {
      for (i = 1; i <= n; i++) {
        key = keys[i]; median = seconds[key, int((count[key] + 1) / 2)]
        printf "%-21s median %6.2f s (%s to %s), CPU %.0f s, peak %d MB", key, median, seconds[key, 1], seconds[key, count[key]], cpu[key] / count[key], peak[key]
        if (key ~ / baleen$/) own = median; else if (key !~ /^latency/) printf "; %.2f times the time of baleen", median / own
        print ""
      }
    }'
}
