package dev.baleen.target.stage;

import dev.baleen.database.Database;
import dev.baleen.database.target.Batch;
import dev.baleen.database.target.BatchLoader;
import dev.baleen.database.target.StagedPages;
import dev.baleen.database.target.StagedRow;
import dev.baleen.model.Row;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.LoadPage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds the rows of first loads in pages, until they are sent to the {@link StagedPages}. */
final class PageBuffer {
  private record Full(Batch batch, long number, TargetTable target, Row page) {}

  private record Open(Batch batch, TargetTable target, LoadPage page) {}

  private final Database database;
  private final Map<Integer, Open> open = new HashMap<>();
  private final List<Full> full = new ArrayList<>();
  private long pages;
  private long bytes;

  PageBuffer(Database database) {
    this.database = database;
  }

  void addRow(Batch batch, TargetTable target, StagedRow write) {
    LoadPage page =
        open.computeIfAbsent(write.target(), unused -> new Open(batch, target, new LoadPage()))
            .page();
    page.add(write.row());
    bytes += write.row().bytes().length;
    if (page.isFull()) {
      full.add(new Full(batch, pages++, target, page.take()));
    }
  }

  void addPage(Batch batch, TargetTable target, Row page) {
    full.add(new Full(batch, pages++, target, page));
    bytes += page.bytes().length;
  }

  long bufferedBytes() {
    return bytes;
  }

  /** See {@link BatchLoader#take}. */
  Runnable take() {
    for (Open some : open.values()) {
      if (!some.page().isEmpty()) {
        full.add(new Full(some.batch(), pages++, some.target(), some.page().take()));
      }
    }
    List<Full> taken = List.copyOf(full);
    open.clear();
    full.clear();
    bytes = 0;
    StagedPages staged = new StagedPages(database);
    return taken.isEmpty()
        ? () -> {}
        : () ->
            database.inTransaction(
                () ->
                    taken.forEach(
                        it -> staged.add(it.batch(), it.number(), it.target(), it.page())));
  }
}
