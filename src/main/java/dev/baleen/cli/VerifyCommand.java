package dev.baleen.cli;

import dev.baleen.job.Verification;
import dev.baleen.model.Texts;
import dev.baleen.pipeline.Pipeline;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description =
        "Compares the source with the target, and names the keys that differ. Writes nothing.")
final class VerifyCommand extends PipelineCommand {
  private static final List<String> COLUMNS =
      List.of("table", "difference", "key", "columns", "source", "target");

  @Mixin private Output output;

  @Override
  int run(Pipeline pipeline, Terminal terminal) {
    try (Rows rows = output.open(terminal, pipeline.zone(), COLUMNS)) {
      long differences =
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
      return differences == 0 ? 0 : Main.FOUND;
    }
  }
}
