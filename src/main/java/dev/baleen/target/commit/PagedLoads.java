package dev.baleen.target.commit;

import dev.baleen.database.Database;
import dev.baleen.database.target.BeforeImages;
import dev.baleen.database.target.StagedChanges;
import dev.baleen.database.target.StagedPages;
import dev.baleen.database.target.TargetDialect;
import dev.baleen.model.TargetTable;
import dev.baleen.model.event.RowCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A commit's share of the {@link StagedPages}. It inserts their rows where a unique index can prove
 * that each is new, and otherwise unpacks them for the merge.
 */
final class PagedLoads {
  private final Database database;
  private final StagedPages staged;
  private final List<StagedPages.Page> inserted = new ArrayList<>();
  private final Map<Integer, List<StagedPages.Page>> byTarget = new HashMap<>();

  PagedLoads(Database database) {
    this.database = database;
    staged = new StagedPages(database);
  }

  /** Finds the table's pages, and returns how many rows they hold. */
  long find(StagedChanges table) {
    List<StagedPages.Page> pages = staged.of(table);
    byTarget.put(table.target().id(), pages);
    return StagedPages.rows(pages);
  }

  /**
   * Deals with the pages that were found, and returns what is left to merge. A page's rows are
   * older than all others, so they can go first.
   */
  StagedChanges write(StagedChanges table, BeforeImages images) {
    TargetTable target = table.target();
    List<StagedPages.Page> pages = byTarget.getOrDefault(target.id(), List.of());
    if (pages.isEmpty()) {
      return table;
    }
    if (table.truncatedAt() != null
        || images.of(target).isPresent()
        || !database.catalog().hasUniqueRows(target)) {
      staged.unpack(pages, target);
      return table;
    }
    TargetDialect.of(database)
        .triggers()
        .asCommitsDo(target, () -> staged.insert(pages, target, images.version()));
    inserted.addAll(pages);
    return table.without(StagedPages.rows(pages));
  }

  /** Adds the inserted rows to the counts by target id. */
  void count(Map<Integer, RowCounts> rows) {
    inserted.forEach(
        page -> rows.merge(page.target(), new RowCounts(page.rows(), 0, 0), RowCounts::plus));
  }

  /** Removes the pages that were inserted. */
  void clear() {
    staged.clear(inserted);
  }

  /** Unpacks all pages of these tables, and returns whether there were any. */
  boolean unpack(List<StagedChanges> tables) {
    boolean any = false;
    for (StagedChanges table : tables) {
      List<StagedPages.Page> pages = staged.of(table);
      staged.unpack(pages, table.target());
      any |= !pages.isEmpty();
    }
    return any;
  }
}
