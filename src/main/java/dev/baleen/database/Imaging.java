package dev.baleen.database;

import dev.baleen.model.Target;
import java.util.Map;
import java.util.Optional;

/** Which tables a commit saves before-images of, by target id, and the version that it makes. */
public record Imaging(long version, Map<Integer, HistoryLayout> tables) {
  public Optional<HistoryLayout> of(Target target) {
    return Optional.ofNullable(tables.get(target.id()));
  }
}
