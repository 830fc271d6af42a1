package dev.baleen.cli;

import dev.baleen.audit.Pins;
import dev.baleen.database.Database;
import dev.baleen.job.Verification;
import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Pipeline;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description =
        "Compares the source with the target, and pins with their checksums. Names the keys that"
            + " differ. Writes nothing.")
final class VerifyCommand extends PipelineCommand {
  private static final List<String> COLUMNS =
      List.of("table", "difference", "key", "columns", "source", "target");

  @Option(names = "--pins", description = "Only the pins. This needs no source.")
  private boolean onlyPins;

  @Mixin private Output output;

  @Override
  int run(Pipeline pipeline, Terminal terminal) {
    try (Database database = connect(pipeline.target())) {
      Pins pins = new Pins(database, pipeline);
      boolean compares = !onlyPins && Verification.isPossible(pipeline);
      if (!compares && pins.list().isEmpty()) {
        throw new BaleenException(
            ErrorCode.USAGE,
            pipeline.file().toString(),
            onlyPins
                ? "The pipeline has no pins. Make one with baleen pin."
                : "Only a database can be compared with the target, and there are no pins to check."
                    + " For a feed, use rehearse.");
      }
      try (Rows rows = output.open(terminal, pipeline.zone(), COLUMNS)) {
        long differences =
            pins.verify(
                terminal::say,
                broken ->
                    rows.row(
                        broken.table(),
                        "pin",
                        broken.pin().name(),
                        "",
                        broken.recorded().toString(),
                        broken.found()));
        if (compares) {
          differences +=
              new Verification(pipeline, terminal::say)
                  .run(
                      (flow, difference) ->
                          rows.row(
                              flow.target().name().toString(),
                              Texts.lower(difference.kind().name()),
                              difference.key(),
                              String.join(", ", difference.columns()),
                              difference.source(),
                              difference.target()));
        }
        return differences == 0 ? 0 : Main.FOUND;
      }
    }
  }
}
