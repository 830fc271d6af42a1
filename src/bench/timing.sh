# Shared by the benchmarks that compare runs: it times a run, checks its target, and prints the medians.
settle() { src -c CHECKPOINT && tgt -c CHECKPOINT; }
target_sum() { tgt -d "$1" -c "$(checksum "${checked_rows:-orders}")"; }
agree() { [ "$2" = "$3" ] || { echo "$1: the target differs" >&2; exit 1; }; }

# arrives DATABASE CONDITION: waits for up to a second. It loops in the server, as a new session for each look
# would slow the run down.
arrives() {
  tgt -d "$1" -c "DO \$\$ BEGIN FOR look IN 1..20 LOOP
    IF ($2) THEN RETURN; END IF; PERFORM pg_sleep(0.05); COMMIT; END LOOP; RAISE 'not yet'; END \$\$" 2>/dev/null
}

# The CPU seconds of processes, with those of their children that have ended.
cpu_of() { { printf '/proc/%s/stat\n' "$@" | xargs cat 2>/dev/null || true; } | awk '{ sub(/.*\) /, ""); sum += $12 + $13 + $14 + $15 } END { print sum / 100 }'; }
servers() { for server in source target; do head -1 "$work/$server/postmaster.pid"; done | while read -r pid; do echo "$pid" && pgrep -P "$pid"; done; }
start_clocks() { settle && servers_were=$(cpu_of $(servers)) && started=$(now); }
clocks() { echo "$(since "$started") $(awk -v from="$servers_were" -v to="$(cpu_of $(servers))" 'BEGIN { print to - from }')"; }
family() { echo "$1" && for child in $(cat "/proc/$1/task/$1/children"); do family "$child"; done; }
usage() { echo "$(cpu_of $(family "$1")) $(peak_mb "$1")"; }

# record WORKLOAD RUN SECONDS SERVERS_CPU OWN_CPU PEAK_MB, or record WORKLOAD RUN FIGURE UNIT
record() { echo "$*" | tee -a "$work/results"; }

# measure LABEL DATABASE CONDITION COMMAND...: until the target meets the condition. Its checksum must then be $expected.
measure() {
  local pid
  start_clocks
  "${@:4}" >"$work/run.log" 2>&1 &
  pid=$!
  until arrives "$2" "$3"; do kill -0 $pid || { cat "$work/run.log"; exit 1; }; done
  record "$1" "$(clocks)" "$(usage $pid)"
  sleep 2
  kill -9 $pid
  wait $pid 2>/dev/null || true
  agree "$1" "$(target_sum "$2")" "$expected"
}

# measure_to_exit LABEL DATABASE COMMAND...: the same until the command ends.
measure_to_exit() {
  local pid
  start_clocks
  "${@:3}" >"$work/run.log" 2>&1 &
  pid=$!
  while usage $pid && sleep 0.2 && [ -d /proc/$pid ]; do :; done >"$work/usage" 2>/dev/null &
  wait $pid || { cat "$work/run.log"; exit 1; }
  record "$1" "$(clocks)" "$(grep -E '^[0-9.]+ [0-9]+$' "$work/usage" | tail -1)"
  agree "$1" "$(target_sum "$2")" "$expected"
}

# A workload's lines are compared with the one that is called baleen, which sorts first.
summarize() {
  LC_ALL=C sort -k1,2 -k3,3n "$work/results" | awk '
    { key = $1 " " $2; if (!count[key]++) keys[++n] = key; figure[key, count[key]] = $3; unit[key] = NF == 4 ? $4 : "" }
    NF > 4 { servers[key] += $4; cpu[key] += $5; if ($6 > peak[key]) peak[key] = $6 }
    END {
      for (i = 1; i <= n; i++) {
        key = keys[i]; runs = count[key]; median = (figure[key, int((runs + 1) / 2)] + figure[key, int(runs / 2) + 1]) / 2
        printf "%-22s median %6.2f %s (%s to %s)", key, median, unit[key] ? unit[key] : "s", figure[key, 1], figure[key, runs]
        if (!unit[key]) {
          printf ", CPU %.1f s, servers %.1f s, peak %d MB", cpu[key] / runs, servers[key] / runs, peak[key]
          split(key, parts)
          if (parts[2] == "baleen") own[parts[1]] = median
          else if (parts[1] in own) printf "; %.2f times the time of baleen", median / own[parts[1]]
        }
        print ""
      }
    }'
}
