package dev.baleen.source.files;

import java.util.List;

/** How many files a flow has read, and the highest of their names. A resync needs them all. */
record FilesSeen(long count, String highest) {

  FilesSeen plus(FilesSeen more) {
    return new FilesSeen(
        count + more.count, highest.compareTo(more.highest) > 0 ? highest : more.highest);
  }

  boolean areMissingFrom(List<FileSet.Entry> files) {
    return files.stream().filter(file -> file.name().compareTo(highest) <= 0).count() < count;
  }

  String toToken() {
    return count + " " + highest;
  }

  static FilesSeen ofToken(String token) {
    int blank = token.indexOf(' ');
    return new FilesSeen(Long.parseLong(token.substring(0, blank)), token.substring(blank + 1));
  }
}
