package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.TableName;
import dev.baleen.pipeline.FlowSpec.OnBadEvent;
import dev.baleen.pipeline.FlowSpec.OnTie;
import dev.baleen.pipeline.FlowSpec.OnTruncate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the {@code flows} of a pipeline file. */
final class FlowReader {
  private static final int MAX_FLOWS = 500;

  private FlowReader() {}

  /** Without a valid source it is unknown which keys a flow may have, so none is rejected. */
  static List<FlowSpec> read(Setting flows, @Nullable SourceSpec source) {
    List<Setting> items = flows.items();
    if (items.isEmpty() || items.size() > MAX_FLOWS) {
      flows.invalid(
          "must hold from 1 to " + MAX_FLOWS + " flows, each with a source and a target.");
      return List.of();
    }
    List<FlowSpec> specs = new ArrayList<>();
    for (Setting item : items) {
      new Setting("A flow", item.node(), item.context())
          .section()
          .flatMap(section -> flow(section, source))
          .ifPresent(specs::add);
    }
    return specs;
  }

  private static Optional<FlowSpec> flow(Section flow, @Nullable SourceSpec source) {
    Optional<Located<String>> from = flow.required("source").flatMap(Setting::locatedText);
    Optional<Located<TableName>> into =
        flow.required("target")
            .flatMap(
                name -> name.parse("table or schema.table", TableName::parse).map(name::located));
    flow.exclusive("column_list", "except_column_list");
    flow.optional("stored_as_scd_type")
        .ifPresent(type -> type.parse("1", text -> Optional.of(text).filter("1"::equals)));
    FlowSpec spec =
        new FlowSpec(
            flow.place(),
            from.orElse(new Located<>("", flow.place())),
            into.orElse(new Located<>(new TableName("", ""), flow.place())),
            source instanceof SourceSpec.Folder ? columns(flow) : List.of(),
            flow.names("keys"),
            flow.names("sequence_by"),
            flow.optional("apply_as_deletes").flatMap(Setting::locatedText).orElse(null),
            flow.names("column_list"),
            flow.names("except_column_list"),
            flow.names("noise_columns"),
            choice(flow, "on_tie", OnTie.class).orElse(OnTie.RECORD),
            choice(flow, "on_bad_event", OnBadEvent.class).orElse(OnBadEvent.FAIL),
            source instanceof SourceSpec.Log
                ? choice(flow, "on_truncate", OnTruncate.class).orElse(null)
                : null);
    if (source != null) {
      flow.rejectUnknownKeys();
    }
    return from.isPresent() && into.isPresent() ? Optional.of(spec) : Optional.empty();
  }

  private static <E extends Enum<E>> Optional<E> choice(Section flow, String key, Class<E> type) {
    return flow.optional(key).flatMap(setting -> setting.choice(type));
  }

  private static List<Column> columns(Section flow) {
    List<Column> columns = new ArrayList<>();
    for (Setting column :
        flow.required("columns").flatMap(Setting::section).map(Section::all).orElse(List.of())) {
      if (column.key().matches("\\d+\\)")) {
        continue; // The tail of an unquoted numeric(18,2), whose head has been reported.
      }
      column
          .parse(DeclaredTypes.EXPECTED, DeclaredTypes::parse)
          .ifPresent(type -> columns.add(Column.of(column.key(), type)));
    }
    return columns;
  }
}
