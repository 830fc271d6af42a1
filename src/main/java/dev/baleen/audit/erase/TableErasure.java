package dev.baleen.audit.erase;

import dev.baleen.audit.timetravel.TableHistory;
import dev.baleen.database.Database;
import dev.baleen.database.history.HistoryLayout;
import dev.baleen.database.history.RowErasure;
import dev.baleen.database.target.ForeignKeys;
import dev.baleen.database.target.StagedPages;
import dev.baleen.database.target.StagingArea;
import dev.baleen.database.target.TargetDialect;
import dev.baleen.database.target.WriterLock;
import dev.baleen.model.BaleenException;
import dev.baleen.model.Column;
import dev.baleen.model.ColumnType;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Problem;
import dev.baleen.model.TableName;
import dev.baleen.model.TargetTable;
import dev.baleen.model.erase.ErasedFields;
import dev.baleen.model.erase.Erasure;
import dev.baleen.model.erase.Erasures;
import dev.baleen.model.error.Texts;
import dev.baleen.model.reload.ReloadRequest;
import dev.baleen.pipeline.FlowSpec;
import dev.baleen.target.metadata.ErasureStore;
import dev.baleen.target.metadata.MetadataStore;
import dev.baleen.target.metadata.row.HistoryRow;
import dev.baleen.target.metadata.row.Pin;
import dev.baleen.target.metadata.row.PipelineRow;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Erases a {@link Subject} from all that the target holds, in one transaction that takes only row
 * locks.
 *
 * <p>It holds the pipeline's row, so no commit runs beside it. A checkpoint that was sealed before
 * has all its rows in the staging tables, where they are erased too. Any later one fails on seeing
 * the record, and the job restarts with the erasure in force.
 */
public final class TableErasure {
  private static final Duration PAUSE = Duration.ofMillis(100);

  /**
   * What an erasure changes.
   *
   * @param number that of its record, or 0 if nothing has been done
   * @param lostEvents the bad events that lose their text, and so can be replayed only from their
   *     source
   */
  public record Outcome(
      long number, long rows, long images, int pins, int rejects, long lostEvents, long pages) {}

  private final Subject subject;
  private final TableHistory table;
  private final MetadataStore store;
  private final Database database;
  private final RowErasure rows;
  private final BiFunction<ErasedFields, byte[], byte[]> pages;

  /**
   * The subject's snapshot must have ended.
   *
   * @param pages erases fields from a page of waiting changes, or returns the same array
   */
  public TableErasure(Subject subject, BiFunction<ErasedFields, byte[], byte[]> pages) {
    this.subject = subject;
    this.pages = pages;
    table = subject.table();
    store = table.versions().store();
    database = store.database();
    rows = subject.rows();
  }

  /** Counts what {@link #run} would change. */
  public Outcome preview() {
    return database.transaction(
        () -> {
          RejectErasure rejects = rejects();
          long[] waiting = {0};
          if (store.hasFormat(2)) {
            rewritePages(
                (fields, page) -> {
                  waiting[0] += Arrays.equals(pages.apply(fields, page), page) ? 0 : 1;
                  return page;
                });
          }
          return new Outcome(
              0,
              rows.countRows(),
              rows.countImages(),
              pins().size(),
              rejects.count(),
              rejects.countLost(),
              waiting[0]);
        });
  }

  public Outcome run(String user, Consumer<String> messages) {
    WriterLock vacuum = store.vacuumLock();
    for (int attempt = 0; !vacuum.acquire(); attempt++) {
      if (attempt == 0) {
        messages.accept("Waiting for a vacuum or another erasure to end.");
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return database.transaction(() -> erase(user, messages));
  }

  private Outcome erase(String user, Consumer<String> messages) {
    checkReady(store.erasures().lock());
    Map<Pin, Pin.Contents> before = shares(messages);
    TargetTable target = target();
    long changed = writeTable(target);
    long images = rows.eraseImages();
    if (!subject.flows().isEmpty()) {
      StagingArea staging = TargetDialect.of(database).stagingArea();
      unpackLoad(target);
      rows.eraseStaged(staging.tables(target), staging.asDelete(), target);
    }
    int altered = 0;
    for (Map.Entry<Pin, Pin.Contents> pin : before.entrySet()) {
      Pin.Contents after = table.contents(pin.getKey().version(), rows);
      if (!after.equals(pin.getValue())) {
        store.pins().replaceShare(pin.getKey(), table.name(), pin.getValue(), after);
        altered++;
      }
    }
    RejectErasure rejects = rejects();
    rejects.apply();
    long waiting = rewritePages(pages);
    for (FlowSpec flow : subject.flows()) {
      subject.spellings().forEach(key -> store.reloads().forgetEnded(flow.id(), key));
    }
    long number = record(user, changed + images);
    if (changed > 0 && !database.catalog().hasRows(table.name())) {
      store.erasures().recordEmptied(table.name());
    }
    return new Outcome(
        number, changed, images, altered, rejects.count(), rejects.countLost(), waiting);
  }

  /** A page knows how its values are spelled, which the catalog's types do not always say. */
  private void unpackLoad(TargetTable target) {
    StagedPages staged = new StagedPages(database);
    for (StagedPages.Page page : staged.of(target.id())) {
      if (page.types().size() != target.columns().size()) {
        throw followsSchemaChange();
      }
      List<Column> columns =
          IntStream.range(0, page.types().size())
              .mapToObj(i -> target.columns().get(i).holding(page.types().get(i).kind()))
              .toList();
      staged.unpack(List.of(page), target.with(columns, target.mergeMode(), target.fills()));
    }
  }

  private BaleenException followsSchemaChange() {
    return new BaleenException(
        ErrorCode.UNAVAILABLE,
        table.name().toString(),
        "Nothing was erased, as the job is following a schema change. Try again.");
  }

  private void checkReady(PipelineRow row) {
    for (Pin pin : store.pins().list()) {
      if (pin.tables().isEmpty()) {
        throw Subject.refused(
            Texts.show(pin.name()),
            "Nothing was erased, as this pin has no checksums yet. Let its pin command end, repeat that with --at %s, or unpin it."
                .formatted(pin.version()));
      }
    }
    boolean running = store.isRunning();
    if (running && subject.awaitsRun()) {
      throw Subject.refused(
          table.name().toString(),
          "Nothing was erased, as the running job still writes these columns. Restart it with this"
              + " pipeline file first.");
    }
    Optional<HistoryLayout> now =
        store.histories().table(table.layout().id()).map(it -> it.layout(database.catalog()));
    if (!now.equals(Optional.of(table.layout()))
        || (running && row.schema().revision() != row.schema().readyRevision())) {
      throw followsSchemaChange();
    }
  }

  private List<Pin> pins() {
    return store.pins().list().stream()
        .filter(pin -> pin.tables().containsKey(table.name().toString()))
        .toList();
  }

  /** What the subject's rows add to each pin's checksum. */
  private Map<Pin, Pin.Contents> shares(Consumer<String> messages) {
    Map<Pin, Pin.Contents> shares = new LinkedHashMap<>();
    for (Pin pin : pins()) {
      boolean broken = store.pins().isBroken(table.layout().id(), pin.version());
      try {
        Pin.Contents share = table.contents(pin.version(), rows);
        shares.put(pin, share);
        broken |= subject.isOfAllKeys() && !share.equals(pin.tables().get(table.name().toString()));
      } catch (BaleenException e) {
        if (e.code() != ErrorCode.HISTORY_LOST) {
          throw e;
        }
        broken = true;
      }
      if (broken) {
        messages.accept(
            new Problem(
                    ErrorCode.WARNING,
                    Texts.show(pin.name()),
                    "This pin was broken before the erasure, and stays so. See baleen verify"
                        + " --pins.")
                .toString());
      }
    }
    return shares;
  }

  /** The table as the last run has staged it. */
  private TargetTable target() {
    HistoryLayout layout = table.layout();
    List<HistoryRow.RecordedColumn> recorded = table.record().columnsAt(Long.MAX_VALUE);
    List<Integer> slots = recorded.stream().map(HistoryRow.RecordedColumn::slot).toList();
    ColumnType any = layout.slot(layout.keys().get(0)).column().type();
    // A column that someone has dropped keeps its place, as staged columns are known by position.
    List<Column> columns =
        recorded.stream()
            .map(
                it ->
                    layout.numbers().contains(it.slot())
                        ? layout.slot(it.slot()).column()
                        : Column.of(it.presentName(), any))
            .toList();
    return new TargetTable(
        table.name(),
        columns,
        layout.keys().stream().map(slots::indexOf).toList(),
        List.of(),
        TargetTable.MergeMode.LAST_ROW,
        layout.indexed(),
        layout.partitioned());
  }

  /** A cascade would change another target's rows with no before-image, and unknown to state. */
  private long writeTable(TargetTable target) {
    TargetDialect dialect = TargetDialect.of(database);
    long[] changed = {0};
    Runnable write =
        () -> dialect.triggers().asCommitsDo(target, () -> changed[0] = rows.eraseRows());
    Set<TableName> targets = Set.copyOf(store.allTargets());
    Optional<ForeignKeys.Link> cascade =
        dialect.foreignKeys().around(List.copyOf(targets)).stream()
            .filter(
                link ->
                    link.cascades()
                        && link.parent().equals(table.name())
                        && targets.contains(link.child()))
            .findFirst();
    if (cascade.isEmpty() || !subject.columns().isEmpty()) {
      write.run();
      return changed[0];
    }
    String obstacle = dialect.foreignKeys().obstacles(List.of(target), targets).get(table.name());
    if (obstacle != null) {
      throw Subject.refused(
          table.name().toString(),
          "Nothing was erased. The target's own cascade would change rows of %s, and it stays on, as %s; or use --columns."
              .formatted(cascade.get().child(), obstacle));
    }
    dialect.foreignKeys().without(write);
    return changed[0];
  }

  private RejectErasure rejects() {
    return new RejectErasure(
        subject, store.erasableTexts(table.name()), table.versions().pipeline());
  }

  private long rewritePages(BiFunction<ErasedFields, byte[], byte[]> change) {
    return store.flowsInto(List.of(table.layout().id())).stream()
        .mapToLong(
            flow ->
                store
                    .waitingPages()
                    .rewrite(flow.id(), page -> change.apply(subject.inSource(flow.id()), page)))
        .sum();
  }

  private long record(String user, long changed) {
    ErasureStore erasures = store.erasures();
    List<String> columns = Column.names(subject.columns());
    if (!subject.isOfAllKeys()) {
      return subject.spellings().stream()
          .map(key -> erasures.record(table.name(), key, columns, user, changed))
          .toList()
          .get(0);
    }
    columns.forEach(column -> erasures.recordClean(table.name(), column));
    if (subject.awaitsRun()) {
      erasures.outdateState(table.name());
    }
    return erasures.record(table.name(), null, columns, user, changed);
  }

  /**
   * Finds the key's standing erasures of the subject's columns, or all if it names none.
   *
   * @param user who lifts them, or null to leave them
   */
  public List<Erasure> lift(@Nullable String user) {
    ErasureStore erasures = store.erasures();
    List<String> columns = Column.names(subject.columns());
    return database.transaction(
        () -> {
          Erasures all = erasures.of(table.name());
          List<Erasure> found =
              subject.recordedAs().stream()
                  .flatMap(key -> all.standing(key).stream())
                  .filter(
                      it ->
                          columns.isEmpty()
                              || (!it.removesKey() && columns.containsAll(it.columns())))
                  .toList();
          if (user != null && !found.isEmpty()) {
            erasures.lock();
            found.forEach(erasure -> erasures.lift(table.name(), erasure, user));
            reloadKey(found.get(0));
          }
          return found;
        });
  }

  /** No event need come for the key, and an update can lack its unchanged large values. */
  private void reloadKey(Erasure lifted) {
    for (FlowSpec flow : subject.flows()) {
      if (table.versions().pipeline().sourceOf(flow).hasTables()) {
        store
            .reloads()
            .request(
                ReloadRequest.ofKeys(
                        flow.id(),
                        "lift " + lifted.number(),
                        "an erasure is lifted",
                        subject.spellings())
                    .with(ReloadRequest.MissingRows.LEAVE));
      }
    }
  }
}
