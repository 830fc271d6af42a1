package dev.baleen.source.files;

import dev.baleen.model.Column;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Event;
import dev.baleen.model.Problems;
import dev.baleen.model.Table;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Flow;
import dev.baleen.pipeline.FlowSpec;
import dev.baleen.pipeline.Located;
import dev.baleen.pipeline.Plan;
import dev.baleen.source.Feed;
import dev.baleen.source.JsonRows;
import dev.baleen.source.SoleReaderSource;
import dev.baleen.source.SoleSplit;
import dev.baleen.source.SourceContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** Files, folders and globs, watched for new files and new lines. */
public final class FileFeed implements Feed {
  private static final int SAMPLE_RECORDS = 1_000;

  private final Path directory;

  /** Relative paths start at the directory. */
  public FileFeed(Path directory) {
    this.directory = directory;
  }

  @Override
  public void checkServer(Problems problems) {}

  @Override
  public Optional<Table> describe(FlowSpec flow, Problems problems) {
    Located<String> source = flow.source();
    try {
      FileSet files = new FileSet(directory, source.value());
      if (!Files.exists(files.root())) {
        problems.add(
            ErrorCode.SOURCE_NOT_READY,
            source.place(),
            "There is no file or folder "
                + files.root()
                + ". Relative paths start at the pipeline file.");
      } else if (files.list().isEmpty()) {
        problems.warn(source.place(), Texts.show(source.value()) + " matches no file yet.");
      }
    } catch (IllegalArgumentException e) {
      problems.add(
          ErrorCode.INVALID_VALUE,
          source.place(),
          Texts.show(source.value()) + " is neither a path nor a glob. Correct it.");
      return Optional.empty();
    }
    return Optional.of(Table.feed(flow.columns()));
  }

  /** A misspelled column would be NULL in every row, and no event would be bad. */
  @Override
  public void check(Plan plan, String handle, boolean resuming, Problems problems) {
    for (Flow flow : plan.flows()) {
      JsonRows rows = new JsonRows(flow.inputs(), plan.zone());
      Set<String> fields = new LinkedHashSet<>();
      sample(flow).forEach(record -> fields.addAll(rows.fieldNames(record.text())));
      for (Column column : flow.inputs()) {
        if (!fields.isEmpty() && fields.stream().noneMatch(column.name()::equalsIgnoreCase)) {
          problems.warn(
              flow.place(),
              "None of the first events has the field %s, so it is NULL. Did you mean %s?"
                  .formatted(
                      Texts.show(column.name()), Texts.show(Texts.nearest(column.name(), fields))));
        }
      }
    }
  }

  private List<TextRecord> sample(Flow flow) {
    List<TextRecord> sample = new ArrayList<>();
    for (FileSet.Entry file :
        new FileSet(directory, flow.source()).list().stream().limit(1).toList()) {
      try (Lines lines = new Lines(file)) {
        long characters = 0;
        for (TextRecord line = lines.next(); line != null; line = lines.next()) {
          sample.add(line);
          characters += line.text().length();
          if (sample.size() == SAMPLE_RECORDS || characters > Lines.MAX_LENGTH) {
            break;
          }
        }
      }
    }
    return sample;
  }

  @Override
  public Start begin(Plan plan, String handle) {
    long expected = 0;
    for (Flow flow : plan.flows()) {
      double length =
          sample(flow).stream().mapToInt(line -> line.text().length() + 1).average().orElse(100);
      long bytes =
          new FileSet(directory, flow.source())
              .list().stream().mapToLong(FileSet.Entry::size).sum();
      expected += Math.round(bytes / length);
    }
    return new Start("", "", expected);
  }

  /** The token is the name of the first file that was read, or of one that has gone since. */
  @Override
  public boolean isStartGone(Flow flow, String token) {
    return !Files.exists(directory.resolve(token));
  }

  @Override
  public Optional<Backlog> backlog(String handle, String cursor) {
    return Optional.empty();
  }

  @Override
  public void drop(String handle) {}

  @Override
  public Source<Event, ?, ?> source(SourceContext context) {
    return new FileSource(directory.toString(), context);
  }

  @Override
  public boolean isParallel() {
    return false;
  }

  @Override
  public void close() {}

  private static final class FileSource extends SoleReaderSource {
    private static final long serialVersionUID = 1L;

    private final String directory;
    private final SourceContext context;

    FileSource(String directory, SourceContext context) {
      this.directory = directory;
      this.context = context;
    }

    @Override
    public SourceReader<Event, SoleSplit> createReader(SourceReaderContext unused) {
      return new FolderReader(Path.of(directory), context);
    }
  }
}
