package dev.baleen.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What earlier releases have stored opens whole. src/test/fixtures/make says how a fixture is made.
 */
class FixtureTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void format1IsRestoredAtAnotherParallelism() throws IOException {
    Path fixture = Path.of("src/test/fixtures/1");
    FileUtils.copy(
        new org.apache.flink.core.fs.Path(fixture.toUri()),
        new org.apache.flink.core.fs.Path(box.folder.resolve("1").toString()),
        false);
    Path file =
        box.write(
            "1/pipeline.yaml",
            Files.readString(fixture.resolve("pipeline.yaml")).replace("default: 1", "default: 2"));
    box.environment.putAll(Map.of("SOURCE_URL", box.source.url(), "TARGET_URL", box.target.url()));
    box.source.execute(
        Files.readString(fixture.resolve("source.sql"))
            + Files.readString(fixture.resolve("changes.sql")));
    box.target.execute(Files.readString(fixture.resolve("target.sql")));
    String[] resume = {
      "run",
      file.toString(),
      "--until-caught-up",
      "--from-savepoint",
      box.folder.resolve("1/savepoint").toString()
    };
    box.command("", "verify", file.toString()).exits(0, "every table has its checksum");
    assertThat(
            box.command(
                    "",
                    "diff",
                    file.toString(),
                    "polled",
                    "--from",
                    "close",
                    "--sum",
                    "amount",
                    "--format",
                    "csv")
                .out())
        .contains("60.00,0.00,0.00,1.00,0.00,0.00,61.00");

    // No fixture can hold a slot. A new one under the old name must be refused, which takes reading
    // the offset.
    String slot = box.slot();
    box.source.execute("CREATE PUBLICATION " + slot + " FOR TABLE t");
    box.source.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    box.command("", resume).exits(2, "SOURCE_GAP");

    Files.writeString(file, Files.readString(file).replaceAll("  - \\{source: t.*\n", ""));
    box.write(
        "1/events/2.jsonl",
        """
        {"id": 1, "seq": 5, "op": "U", "city": "Porto"}
        {"id": 1, "seq": 8, "op": "U"}
        {"id": 2, "seq": 8, "op": "U", "city": "late"}
        {"id": 3, "seq": 1, "op": "U", "city": "truncated"}
        """);
    box.write("1/snapshots/2.csv", "id,city\n1,Oslo\n");
    box.source.execute(
        "DELETE FROM t WHERE id = 3; UPDATE t SET note = 'new', batch = 3 WHERE id = 2");
    box.command("", resume).exits(0);

    assertThat(box.target.contents("timeline"))
        .containsExactly(
            "(1,,8,)",
            "(1,Oslo,3,5)",
            "(1,Porto,5,7)",
            "(1,Recife,7,8)",
            "(2,late,8,9)",
            "(3,truncated,1,2)");
    assertThat(box.target.contents("patched"))
        .containsExactly("(1,8,U,Recife)", "(3,1,U,truncated)");
    assertThat(box.target.contents("extracts")).containsExactly("(1,Oslo)");
    assertThat(box.target.contents("polled"))
        .containsExactly("(1,11.00,2,none)", "(2,20.00,3,new)");
    assertThat(box.target.text("SELECT count(*), sum(amount) FROM baleen.mirror_as_of('close')"))
        .isEqualTo("3|60.00");
    box.command("", "verify", file.toString()).exits(0, "every table has its checksum");
  }
}
