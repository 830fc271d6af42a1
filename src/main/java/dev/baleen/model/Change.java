package dev.baleen.model;

import org.jspecify.annotations.Nullable;

/**
 * A change of one key, checked against the target and ready to merge.
 *
 * @param row the flow's input columns, which start with the stored ones
 * @param floor the position of the table's last TRUNCATE; what is known from before it is void
 */
public record Change(
    int flow,
    Key key,
    Operation operation,
    Sequence sequence,
    Position position,
    Row row,
    @Nullable Position floor)
    implements Event {

  /** The codes are stored. */
  public enum Operation {
    UPSERT(0),
    /** An event for which {@code apply_as_deletes} is TRUE. It is remembered. */
    DELETE(1),
    /** A row that is new under this key in a mirrored table. */
    INSERT(2),
    /** A row that has left a mirrored table. No older event can follow, so the key is forgotten. */
    REMOVE(3);

    private final int code;

    Operation(int code) {
      this.code = code;
    }

    public int code() {
      return code;
    }

    public static Operation of(int code) {
      for (Operation candidate : values()) {
        if (candidate.code == code) {
          return candidate;
        }
      }
      throw new IllegalArgumentException("Unknown code " + code);
    }

    public boolean deletes() {
      return this == DELETE || this == REMOVE;
    }
  }
}
