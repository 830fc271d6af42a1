package dev.baleen.source.files;

import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files that a flow's {@code source} names: one file, all beneath a folder, or a glob. */
final class FileSet {
  /** Hidden files, markers such as _SUCCESS, editors' backups and unfinished downloads. */
  private static final Pattern IGNORED =
      Pattern.compile("[._~].*|.*(~|\\.tmp|\\.part|\\.partial|\\.crdownload)");

  private static final Pattern GLOB = Pattern.compile("[*?\\[{]");
  private static final int MAX_DEPTH = 16;
  private static final Duration REST = Duration.ofSeconds(2);

  /**
   * A file at the moment of listing.
   *
   * @param name its path as the pipeline file would spell it, so the project can be moved
   */
  record Entry(String name, Path path, long size, Instant modified) {
    /** Whether it was written a moment ago, and so may not be whole. */
    boolean isRestless() {
      return Duration.between(modified, Instant.now()).abs().compareTo(REST) < 0;
    }

    boolean isUnchanged() {
      try {
        return Files.size(path) == size
            && Files.getLastModifiedTime(path).toInstant().equals(modified);
      } catch (IOException e) {
        throw unreadable(name, e);
      }
    }
  }

  private final Path directory;
  private final Path written;
  private final @Nullable PathMatcher glob;

  FileSet(Path directory, String source) {
    this.directory = directory;
    Matcher wildcard = GLOB.matcher(source);
    if (wildcard.find() && !Files.exists(directory.resolve(source))) {
      int rest = source.lastIndexOf('/', wildcard.start()) + 1;
      written = Path.of(source.substring(0, rest));
      glob = directory.getFileSystem().getPathMatcher("glob:" + source.substring(rest));
    } else {
      written = Path.of(source);
      glob = null;
    }
  }

  Path root() {
    return directory.resolve(written).normalize();
  }

  /** In the order of their names. */
  List<Entry> list() {
    List<Entry> entries = new ArrayList<>();
    Path root = root();
    try {
      Files.walkFileTree(
          root,
          Set.of(FileVisitOption.FOLLOW_LINKS),
          MAX_DEPTH,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes unused) {
              return isIgnored(root, folder)
                  ? FileVisitResult.SKIP_SUBTREE
                  : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              Path inside = root.relativize(file);
              if (attributes.isRegularFile()
                  && !isIgnored(root, file)
                  && (glob == null || glob.matches(inside))) {
                String name = written.resolve(inside).normalize().toString();
                entries.add(
                    new Entry(
                        name, file, attributes.size(), attributes.lastModifiedTime().toInstant()));
              }
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure)
                throws IOException {
              if (failure instanceof NoSuchFileException || isIgnored(root, file)) {
                return FileVisitResult.CONTINUE;
              }
              throw failure;
            }
          });
    } catch (IOException e) {
      throw unreadable(root.toString(), e);
    }
    entries.sort(Comparator.comparing(Entry::name));
    return entries;
  }

  private static boolean isIgnored(Path root, Path path) {
    return !path.equals(root) && IGNORED.matcher(String.valueOf(path.getFileName())).matches();
  }

  static BaleenException unreadable(String name, IOException failure) {
    return new BaleenException(
        failure instanceof NoSuchFileException ? ErrorCode.UNAVAILABLE : ErrorCode.BAD_FILE,
        name,
        "This cannot be read ("
            + failure
            + "). Check the file and its permissions, then run again.",
        failure);
  }
}
