package dev.baleen.pairs;

import dev.baleen.testing.Engine;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PostgresPagedLoadIT extends PagedLoadSuite {
  PostgresPagedLoadIT() {
    super(Engine.POSTGRES);
  }

  @Test
  @Tag("slow")
  void aValueThatOnlyTheServerRefusesHoldsTheTableUntilItIsCorrectedAndReloaded() {
    box.source.execute("UPDATE t SET name = '€' WHERE id = 9");
    box.target.execute(
        "CREATE DATABASE %s_latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0"
            .formatted(box.target.name()));
    box.targetUrl = box.target.url() + "_latin";
    box.mirror("t");
    box.extra = "on_table_error: hold";
    box.run().exits(1, "COMMIT_REFUSED");
    box.source.execute("UPDATE t SET name = 'EUR' WHERE id = 9");
    box.baleen("reload", "t").exits(0);
    box.catchUp();
    box.baleen("verify").exits(0);
  }
}
