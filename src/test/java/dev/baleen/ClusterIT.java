package dev.baleen;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baleen.testing.Cluster;
import dev.baleen.testing.Exit;
import dev.baleen.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The job jar on a cluster, by the steps of savepoints-README.md. */
class ClusterIT {
  private static final String JAR = Path.of("target/baleen-job.jar").toAbsolutePath().toString();
  private static final String PASSWORD = "correct-horse-battery";

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void jobJarHoldsNoFlink() throws IOException {
    try (ZipFile jar = new ZipFile(JAR)) {
      assertThat(jar.stream().map(ZipEntry::getName).toList())
          .contains("dev/baleen/cli/ClusterMain.class")
          .noneMatch(
              name ->
                  name.matches(
                      "org/(apache/flink/(runtime|streaming|core|api)|rocksdb|apache/logging|slf4j)/.*\\.class"));
    }
  }

  @Test
  void jobIsSubmittedStoppedWithASavepointAndRestored() throws Exception {
    box.source.execute(Files.readString(Path.of("examples/compose/shop.sql")));
    String file =
        box.write(
                "shop.yaml",
                Files.readString(Path.of("examples/compose/shop.yaml"))
                    .replace("jdbc:postgresql://source:5432/shop", box.source.url())
                    .replace("jdbc:postgresql://target:5432/warehouse", box.target.url())
                    .replace("user: baleen", "user: postgres")
                    .replace("file:///state", "file://" + box.folder))
            .toString();
    try (Cluster cluster = new Cluster(box.folder, Map.of("DB_PASSWORD", PASSWORD))) {
      String first = find(cluster.flink("run", "-d", JAR, "run", file), "JobID (\\w+)");
      Sandbox.eventually(
          () -> box.target.text("SELECT phase FROM baleen.pipelines").equals("streaming"));
      box.assertMirrored("orders");
      assertThat(cluster.flink("run", "-d", JAR, "run", file).err()).contains("[ALREADY_RUNNING]");

      String savepoint =
          find(
              cluster.flink(
                  "stop",
                  "--type",
                  "native",
                  "--savepointPath",
                  box.folder.resolve("savepoints").toString(),
                  first),
              "Path: (.*)");
      box.source.execute(
          """
          UPDATE orders SET status = 'paid' WHERE id % 3 = 0; DELETE FROM orders WHERE id < 10;
          INSERT INTO customer_events (id, city, op, changed_at) VALUES (1, 'late', 'UPDATE', '2026-02-01Z'), (2, NULL, 'DELETE', '2026-05-01Z')
          """);
      assertThat(cluster.flink("run", "-d", JAR, "run", file).err()).contains("[STATE_LOST]");

      String second =
          find(
              cluster.flink("run", "-d", "-p", "1", "-s", savepoint, JAR, "run", file),
              "JobID (\\w+)");
      Sandbox.eventually(() -> box.target.number("SELECT count(*) FROM orders") == 991);
      box.assertMirrored("orders");
      assertThat(box.target.rows("SELECT id, city FROM customers")).containsExactly("1|Oslo");
      assertThat(cluster.rest("/jobs/" + second + "/exceptions").at("/exceptionHistory/entries"))
          .isEmpty();
      for (String page : List.of("", "/config", "/plan", "/jobmanager/config")) {
        assertThat(cluster.rest("/jobs/" + second + page).toString()).doesNotContain(PASSWORD);
      }
    }
    try (Stream<Path> files = Files.walk(box.folder)) {
      for (Path written :
          files.filter(path -> path.toString().matches(".*(\\.txt|_metadata)")).toList()) {
        assertThat(Files.readString(written, ISO_8859_1).contains(PASSWORD))
            .as(written.toString())
            .isFalse();
      }
    }
  }

  private static String find(Exit outcome, String pattern) {
    Matcher found =
        Pattern.compile("(?m)^(?:Job has been|Savepoint completed).*" + pattern)
            .matcher(outcome.exits(0).out());
    assertThat(found.find()).as(outcome.out()).isTrue();
    return found.group(1);
  }
}
