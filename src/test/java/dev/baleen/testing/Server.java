package dev.baleen.testing;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** One real PostgreSQL for all tests, with defaults chosen to break careless conversions. */
public final class Server {
  private static final EmbeddedPostgres POSTGRES = start();
  private static final AtomicInteger DATABASES = new AtomicInteger();

  private Server() {}

  /** A server of its own, for a test that changes what all sessions share. */
  public static EmbeddedPostgres start() {
    try {
      return EmbeddedPostgres.builder()
          .setServerConfig("wal_level", "logical")
          .setServerConfig("listen_addresses", "localhost")
          .setServerConfig("max_replication_slots", "40")
          .setServerConfig("max_prepared_transactions", "4")
          .setServerConfig("timezone", "Asia/Kolkata")
          .setServerConfig("intervalstyle", "sql_standard")
          .setServerConfig("bytea_output", "escape")
          .setServerConfig("extra_float_digits", "0")
          .setLocaleConfig("locale", "C")
          .setPGStartupWait(Duration.ofMinutes(1))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static int port() {
    return POSTGRES.getPort();
  }

  public static Db admin() {
    return new Db("postgres");
  }

  public static Db newDatabase() {
    return copyOf("template0");
  }

  public static Db copyOf(String template) {
    String name = "db" + DATABASES.incrementAndGet();
    try (Db admin = admin()) {
      admin.execute("CREATE DATABASE " + name + " TEMPLATE " + template);
    }
    return new Db(name);
  }
}
