package dev.baleen.merge;

import dev.baleen.model.Change;
import dev.baleen.model.Change.Operation;
import dev.baleen.model.Position;
import dev.baleen.model.Row;
import dev.baleen.model.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * SCD1 with {@code ignore_null_updates}: each such column holds the newest value that is not NULL
 * since the key's last delete. Every column has its own stamp, so any order of arrival agrees.
 */
final class PartialUpdates implements Rule {
  private final Target target;
  private final Truncations truncations;
  private final int[] business;
  private final Set<Integer> nullsIgnored;

  PartialUpdates(Target target, Truncations truncations) {
    this.target = target;
    this.truncations = truncations;
    business = target.business();
    nullsIgnored = Set.copyOf(target.keeping().nullsIgnored());
  }

  @Override
  public Memory.Part part() {
    return Memory.Part.PATCHED;
  }

  @Override
  public boolean hasRow(Memory memory) {
    Patched known = memory.patched().get();
    return known != null && known.newest().content() != null;
  }

  @Override
  public void adopt(Memory memory, Row row) {
    memory.patched().set(blank(Newest.ADOPTED));
  }

  private Patched blank(Newest newest) {
    return new Patched(newest, null, Row.of(new String[target.stored()]), Map.of());
  }

  @Override
  public Outcome merge(Memory memory, Change change) {
    if (change.operation() == Operation.REMOVE) {
      memory.patched().set(null);
      return Outcome.of(List.of(change), null);
    }
    Patched found = memory.patched().get();
    Patched known =
        found == null
                || found.newest().equals(Newest.ADOPTED)
                || change.origin().voids(found.newest().position())
            ? null
            : new Patched(
                found.newest(), found.deleted(), target.filled(found.row()), found.written());
    boolean truncate = change.operation() == Operation.TRUNCATE;
    // A truncate comes before the events that share its sequence.
    Stamp stamp = truncate ? new Stamp(change.sequence(), Position.ADOPTED) : Stamp.of(change);
    if (truncations.blocks(change.sequence())) {
      return Scd1.blocked(target, known != null, change);
    }
    if (known == null && (truncate || change.row().hasKept())) {
      return Outcome.STALE;
    }
    Newest incoming =
        new Newest(
            stamp.sequence(), stamp.position(), Newest.of(change, target, business).content());
    if (known == null) {
      Patched first = patch(blank(incoming), incoming, change, stamp);
      memory.patched().set(first);
      return Outcome.of(List.of(write(first, change)), null);
    }
    Newest newest = known.newest();
    boolean tie =
        !truncate
            && !stamp.sequence().isNone()
            && stamp.sequence().equals(newest.sequence())
            && !newest.position().equals(Position.ADOPTED);
    Position rival =
        tie && !Objects.equals(incoming.content(), newest.content()) ? newest.position() : null;
    boolean older = stamp.isBefore(new Stamp(newest.sequence(), newest.position()));
    Patched next =
        known.deleted() != null && stamp.isBefore(known.deleted())
            ? known
            : patch(known, older ? newest : incoming, change, stamp);
    if (!next.equals(known)) {
      memory.patched().set(next);
    }
    if (Objects.equals(visible(known), visible(next))) {
      return new Outcome(
          older && (!tie || rival != null) ? Verdict.STALE : Verdict.UNCHANGED, List.of(), rival);
    }
    return Outcome.of(List.of(write(next, change)), rival);
  }

  private Patched patch(Patched known, Newest newest, Change change, Stamp stamp) {
    boolean deletes = change.operation().deletes();
    Row event = change.row();
    Map<Integer, Stamp> written = new HashMap<>(known.written());
    Row.Builder row = new Row.Builder(target.stored());
    for (int column = 0; column < target.stored(); column++) {
      Stamp before = written.get(column);
      boolean silent =
          !deletes
              && (event.isKept(column) || (event.isNull(column) && nullsIgnored.contains(column)));
      if (silent || (before != null && stamp.isBefore(before))) {
        row.add(known.row(), column);
      } else if (deletes) {
        row.addNull();
        written.remove(column);
      } else {
        row.add(event, column);
        written.put(column, stamp);
      }
    }
    return new Patched(newest, deletes ? stamp : known.deleted(), row.build(), written);
  }

  private @Nullable Row visible(Patched state) {
    return state.newest().content() == null ? null : state.row().project(business);
  }

  private Change write(Patched state, Change cause) {
    return state.newest().content() == null
        ? Scd1.deletion(target, cause)
        : cause.causing(Operation.UPSERT, state.row());
  }
}
