package dev.baleen.audit;

import dev.baleen.database.Checksums;
import dev.baleen.database.History;
import dev.baleen.database.HistoryLayout;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Problem;
import dev.baleen.model.Row;
import dev.baleen.model.TableName;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.DeclaredTypes;
import dev.baleen.target.Bookkeeping;
import dev.baleen.target.Fitness;
import dev.baleen.target.HistoryRow;
import dev.baleen.target.Pin;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One table through its versions, inside the snapshot of a {@link Versions}. */
public final class TableHistory {
  private final Versions versions;
  private final HistoryRow known;
  private final HistoryLayout layout;
  private final History history;

  TableHistory(Versions versions, HistoryRow known) {
    this.versions = versions;
    this.known = known;
    layout = known.layout(versions.database().catalog());
    history = versions.database().dialect().history(versions.database(), layout);
  }

  public TableName name() {
    return known.table();
  }

  public Versions versions() {
    return versions;
  }

  History history() {
    return history;
  }

  /** Refuses unless the version can be read whole. */
  public Shape shape(Point point) {
    if (!known.hasStartedBy(point.version())) {
      throw Versions.unknown(
          name().toString(),
          known.firstVersion().isEmpty()
              ? "Its first load has not ended, so it has no version to read yet. See baleen status."
              : "Its history begins where its first load ended, at version "
                  + known.firstVersion().getAsLong()
                  + ". Choose that or a later one.");
    }
    Shape shape = recordedShape(point.version());
    Optional<String> fate =
        new Bookkeeping(versions.database(), known.pipeline())
            .targets().stream()
                .filter(target -> target.id() == known.id())
                .findFirst()
                .flatMap(target -> Fitness.fate(versions.database().catalog(), name(), target));
    if ((fate.isPresent() || point.version() <= known.doubtedUntil())
        && !recorded(point).equals(Optional.of(contents(point.version())))) {
      throw lost(
          point.version(),
          "has dropped, emptied or replaced the table or one of its columns",
          "Put its rows back from a backup, or choose a version from after a resync");
    }
    return shape;
  }

  private Shape recordedShape(long version) {
    List<HistoryRow.Recorded> recorded = known.columnsAt(version);
    List<Integer> slots = recorded.stream().map(HistoryRow.Recorded::slot).toList();
    for (HistoryRow.Recorded column : recorded) {
      if (!layout.numbers().contains(column.slot())) {
        throw lost(
            version,
            layout.slots().isEmpty()
                ? "has dropped or renamed the table"
                : "has dropped or renamed the column " + Texts.show(column.presentName()),
            "Put it back; after the renaming of a column it is enough to run the pipeline");
      }
    }
    return new Shape(
        recorded.stream().map(column -> Column.of(column.name(), typeThen(column))).toList(),
        slots,
        known.keys().stream().map(slots::indexOf).toList());
  }

  /** A number is shown with the scale that it had. */
  private ColumnType typeThen(HistoryRow.Recorded column) {
    ColumnType now = layout.slot(column.slot()).column().type();
    return now.sql().equals(column.type()) || !now.kind().isExactNumber()
        ? now
        : DeclaredTypes.parse(column.type())
            .filter(then -> then.kind().isExactNumber())
            .orElse(now);
  }

  private BaleenException lost(long version, String cause, String cure) {
    return new BaleenException(
        ErrorCode.HISTORY_LOST,
        name().toString(),
        "Version %s cannot be read whole, as someone %s. %s.".formatted(version, cause, cure));
  }

  /** What the point's pin has recorded, if it has one. */
  public Optional<Pin.Contents> recorded(Point point) {
    return Optional.ofNullable(point.pin()).map(pin -> pin.tables().get(name().toString()));
  }

  /** Reads the whole table. */
  Pin.Contents contents(long version) {
    Checksums.Sum sum = history.checksum(version, recordedShape(version).slots());
    return new Pin.Contents(
        sum.rows(), HexFormat.of().toHexDigits(sum.digests().toBigInteger().longValue()));
  }

  /** A warning if the point is pinned and no longer has its checksum. It reads the whole table. */
  public Optional<Problem> tampering(Point point) {
    return recorded(point)
        .filter(pinned -> !pinned.equals(contents(point.version())))
        .map(
            pinned ->
                new Problem(
                    ErrorCode.WARNING,
                    name().toString(),
                    "Version "
                        + point.version()
                        + " no longer has the checksum that its pin recorded: someone has edited"
                        + " the table by hand. baleen verify names the rows that differ from the"
                        + " source."));
  }

  public Scope scope(@Nullable String where, Shape shape) {
    return new Scope(where, shape, shape, versions.pipeline().zone());
  }

  /** Gives the rows in the order of their keys. */
  public void read(Point point, Shape shape, Scope scope, Consumer<Row> rows) {
    history
        .rows(point.version(), shape.slots())
        .forEach(
            row -> {
              if (scope.admits(row)) {
                rows.accept(row);
              }
            });
  }
}
