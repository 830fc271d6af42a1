package dev.baleen.model.event;

import dev.baleen.model.Key;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.Sequence;
import java.util.List;

/**
 * A change of one key, checked against the target and ready to merge. The merge also uses it for
 * the writes that it sends on to the target.
 *
 * @param flow the id of the flow that read it
 * @param row the flow's input columns, which start with the stored ones
 */
public record Change(
    int flow, Key key, Operation operation, Sequence sequence, Origin origin, Row row)
    implements Event {

  /** What the change does. The codes are stored. */
  public enum Operation {
    UPSERT(0),
    /** A delete in a feed. State remembers it, so that a late upsert cannot revive the key. */
    DELETE(1),
    /** A row that is new under this key in a mirrored table. */
    INSERT(2),
    /** A row that has left a mirrored table. No older event can follow, so the key is forgotten. */
    REMOVE(3),
    /** Deletes every key whose latest event has a lower sequence. */
    TRUNCATE(4),

    /** A comparison of keys has found this key in the source. The change has no row. */
    PRESENT(6),
    /** A comparison is complete, so a key that it has not seen is removed. */
    END_COMPARISON(7),
    /** The source knows that a newer row has been applied. The change is only counted, as stale. */
    OUTDATED(8),
    /**
     * {@code ignore_events} is TRUE for it. It has no key or row, and is only counted, as
     * unchanged.
     */
    IGNORED(9),
    /** A row outside {@code where}, if its target has soft deletes. It is really deleted. */
    FILTERED(20),
    /** A write that marks a row as deleted, at its origin's time or else at the commit's. */
    SOFT_DELETE(21),
    /** An upsert from a first load, which gives its key once, and before any other change. */
    LOADED(22),
    /** A {@link LoadPage} of those, which leave no state. Its key only spreads the pages. */
    LOADED_PAGE(23);

    private static final List<Operation> ALL = List.of(values());

    private final int code;

    Operation(int code) {
      this.code = code;
    }

    public int code() {
      return code;
    }

    public static Operation of(int code) {
      for (Operation candidate : ALL) {
        if (candidate.code == code) {
          return candidate;
        }
      }
      throw new IllegalArgumentException("Unknown code " + code);
    }

    public boolean deletes() {
      return this != UPSERT && this != INSERT && this != LOADED && this != LOADED_PAGE;
    }

    public boolean concernsAllKeys() {
      return this == TRUNCATE || this == END_COMPARISON;
    }
  }

  public Position position() {
    return origin.position();
  }

  public Change withKey(Key other) {
    return new Change(flow, other, operation, sequence, origin, row);
  }

  public Change withOrigin(Origin other) {
    return new Change(flow, key, operation, sequence, other, row);
  }

  /** Makes an upsert a {@link Operation#LOADED} one. Any other event is returned as it is. */
  public static Event loaded(Event event) {
    return event instanceof Change change && change.operation == Operation.UPSERT
        ? change.causing(Operation.LOADED, change.row)
        : event;
  }

  /** A write that this change causes. The row has the target's columns. */
  public Change causing(Operation write, Row written) {
    return new Change(flow, key, write, sequence, origin, written);
  }
}
