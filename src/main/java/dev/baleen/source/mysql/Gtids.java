package dev.baleen.source.mysql;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** A set of global transaction ids. It may have gaps, as in {@code 1-7:9-10}. */
final class Gtids {
  /** For each server, the last number of each range by its first. */
  private final Map<UUID, NavigableMap<Long, Long>> ranges = new TreeMap<>();

  /** Nothing if the set has tags, which only the server can tell apart. */
  static Optional<Gtids> parse(String text) {
    Gtids set = new Gtids();
    for (String server : text.isBlank() ? new String[0] : text.split(",", -1)) {
      List<String> parts = List.of(server.strip().split(":", -1));
      for (String range : parts.subList(1, parts.size())) {
        if (!Character.isDigit(range.charAt(0))) {
          return Optional.empty();
        }
        set.of(UUID.fromString(parts.get(0)))
            .put(
                Long.parseLong(range.replaceFirst("-.*", "")),
                Long.parseLong(range.replaceFirst(".*-", "")));
      }
    }
    return Optional.of(set);
  }

  private NavigableMap<Long, Long> of(UUID server) {
    return ranges.computeIfAbsent(server, unused -> new TreeMap<>());
  }

  boolean contains(UUID server, long number) {
    Map.Entry<Long, Long> range = of(server).floorEntry(number);
    return range != null && range.getValue() >= number;
  }

  void add(UUID server, long number) {
    if (!contains(server, number)) {
      Map.Entry<Long, Long> below = of(server).floorEntry(number);
      of(server)
          .put(
              below != null && below.getValue() == number - 1 ? below.getKey() : number,
              Objects.requireNonNullElse(of(server).remove(number + 1), number));
    }
  }

  @Override
  public String toString() {
    return ranges.entrySet().stream()
        .filter(server -> !server.getValue().isEmpty())
        .map(
            server ->
                server.getKey()
                    + server.getValue().entrySet().stream()
                        .map(range -> ":" + range.getKey() + "-" + range.getValue())
                        .collect(joining()))
        .collect(joining(","));
  }
}
