# Shared by the benchmarks against peers that run on Flink: it builds them, and starts them with the care that Baleen gets.
peer=$root/src/bench/flink-sql
mvn -B -q -f "$peer/pom.xml" -Dout="$work/peer" process-resources >/dev/null
classpath=$(ls "$work"/peer/*-cdc-3* "$work"/peer/*connector-debezium* "$work"/peer/commons-lang3* | tr '\n' :)$work/peer/*
javac -proc:none -d "$work/peer-classes" -cp "$classpath" "$peer"/*.java
jar --create --file "$work/peers.jar" -C "$work/peer-classes" .

# The peers get the collector and the JIT settings of Baleen's launcher, with which they are faster too, and a class archive.
peer_java() {
  local archive=-XX:ArchiveClassesAtExit
  [ ! -f "$work/peer.jsa" ] || archive=-XX:SharedArchiveFile
  exec java -Xmx2g -XX:+UseParallelGC -XX:CompileThresholdScaling=3 -XX:FreqInlineSize=100 -XX:InlineSmallCode=1000 \
    -XX:+UseTransparentHugePages "$archive=$work/peer.jsa" '-Xlog:cds*=off' --add-opens=java.base/java.util=ALL-UNNAMED \
    -Djava.io.tmpdir="$work" "$@"
}
flink_sql() { peer_java -cp "$work/peers.jar:$classpath" FlinkSql "$source_port" "$target_port" "$@"; }

# archive_peer DATABASE CONDITION COMMAND...: one small run makes the peer's class archive anew.
archive_peer() {
  local pid
  rm -f "$work/peer.jsa"
  "${@:3}" >"$work/run.log" 2>&1 &
  pid=$!
  until arrives "$1" "$2"; do kill -0 $pid || { cat "$work/run.log"; exit 1; }; done
  kill $pid 2>/dev/null || true
  wait $pid || true
  [ -f "$work/peer.jsa" ] || { echo "The peer has made no class archive." >&2; exit 1; }
}
