# Shared by the benchmarks: two PostgreSQL servers on loopback, and a few helpers.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
bin=$(pg_config --bindir)
work=$(mktemp -d)
source_port=${SOURCE_PORT:-55432}
target_port=${TARGET_PORT:-55433}
export BALEEN_CLASS_CACHE=${BALEEN_CLASS_CACHE:-$work/classes}
export PGHOST=localhost PGUSER=postgres PGOPTIONS='-c client_min_messages=warning'

# PostgreSQL refuses to run as root.
as_server() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi; }
src() { psql -XAtq -v ON_ERROR_STOP=1 -p "$source_port" "$@"; }
tgt() { psql -XAtq -v ON_ERROR_STOP=1 -p "$target_port" "$@"; }
now() { date +%s.%N; }
since() { awk -v from="$1" -v to="$(now)" 'BEGIN { printf "%.1f", to - from }'; }
peak_mb() { awk '/VmHWM/ { printf "%d", $2 / 1024 }' "/proc/$1/status"; }
checksum() { echo "SELECT count(*), sum(hashtextextended(t::text, 0)::numeric) FROM $1 t"; }

finish() {
  jobs -p | xargs -r kill -9 2>/dev/null || true
  for server in source target; do as_server "$bin/pg_ctl" -D "$work/$server" -m immediate stop >/dev/null; done
  rm -rf "$work"
}

start_server() {
  as_server "$bin/initdb" -D "$work/$1" -U postgres -A trust -E UTF8 --locale=C >/dev/null
  as_server "$bin/pg_ctl" -D "$work/$1" -l "$work/$1.log" -w start -o "-p $2 -c listen_addresses=localhost \
    -c unix_socket_directories='' -c wal_level=logical -c max_wal_size=4GB -c timezone=UTC \
    -c max_replication_slots=50" >/dev/null
}

# start_mysql PORT OPTION...: starts the program that BALEEN_MYSQLD names, which has the client mysql beside it.
mysql_client() { "$(dirname "$BALEEN_MYSQLD")/mysql" --no-defaults -N -h 127.0.0.1 -u root -P "$@"; }
start_mysql() {
  local options=(--no-defaults --user="$(id -un)" --datadir="$work/$1" --log-error="$work/$1.log")
  "$BALEEN_MYSQLD" "${options[@]}" --initialize-insecure
  "$BALEEN_MYSQLD" "${options[@]}" --port="$1" --bind-address=127.0.0.1 --mysqlx=OFF --socket="$work/$1.sock" \
    --default-time-zone=+00:00 "${@:2}" &
  until mysql_client "$1" -e "DO 1" 2>/dev/null; do sleep 0.5; done
}

# pipeline NAME DATABASE TABLE...: writes a pipeline file with Baleen's defaults.
pipeline() {
  local name
  {
    echo "name: $1"
    echo "source: {type: postgres, url: 'jdbc:postgresql://localhost:$source_port/$2', user: postgres}"
    echo "target: {url: 'jdbc:postgresql://localhost:$target_port/$2', user: postgres}"
    echo "flows:"
    for name in "${@:3}"; do echo "  - {source: $name, target: $name}"; done
  } >"$work/$1.yaml"
}

# archive_classes FILE: two runs of a small pipeline make the launcher's class archive anew, as a user's
# first two runs would, so that no measured run does.
archive_classes() {
  local tries
  [ "$BALEEN_CLASS_CACHE" != off ] || return 0
  rm -f "$BALEEN_CLASS_CACHE"/classes-*
  for tries in 1 2; do "$root/baleen" run "$1" --until-caught-up 2>/dev/null; done
  until compgen -G "$BALEEN_CLASS_CACHE/*.jsa" >/dev/null; do
    [ $((tries++)) -lt 120 ] || { echo "The launcher has made no class archive." >&2; exit 1; }
    sleep 1
  done
}

warm_up() {
  for server in src tgt; do $server -c "CREATE DATABASE warm"; done
  src -d warm -c "CREATE TABLE t (id int PRIMARY KEY)" -c "INSERT INTO t SELECT generate_series(1, 2000)"
  pipeline warm warm t
  archive_classes "$work/warm.yaml"
  for server in src tgt; do $server -c "DROP DATABASE warm WITH (FORCE)"; done
  rm -rf "$work/.baleen"
}

"$root/baleen" --version
chmod 777 "$work"
trap finish EXIT
start_server source "$source_port"
start_server target "$target_port"
[ -n "${own_warm_up:-}" ] || warm_up
