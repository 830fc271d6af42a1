package dev.baleen.cli;

import java.nio.file.Path;

/** Keeps Flink's log off the terminal. It must be set up before any of Flink's classes is used. */
final class Logging {
  private Logging() {}

  static void silence() {
    System.setProperty("log4j2.level", "OFF");
    System.setProperty("log4j2.disableJmx", "true");
  }

  static void toFile(Path file) {
    System.setProperty("baleen.log", file.toString());
    System.setProperty("log4j2.configurationFile", "classpath:dev/baleen/cli/log4j2.properties");
  }
}
