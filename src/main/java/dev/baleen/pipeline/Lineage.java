package dev.baleen.pipeline;

import dev.baleen.model.Column;
import dev.baleen.model.ColumnWire;
import dev.baleen.model.Table;
import dev.baleen.model.Wire;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a flow's source table was like when the flow was first bound, and how it has grown since.
 * State and staged rows have their columns in this order, so each run binds the flow by it.
 *
 * @param storage see {@code SourceTable.storage}; as of the last amendment
 */
public record Lineage(List<Column> columns, String storage, List<Amendment> amendments) {
  private static final int FORMAT = 1;

  /** For a source that has no catalog. */
  public static final Lineage NONE = new Lineage(List.of(), "", List.of());

  /**
   * The table that the flow's declaration was made for. A new column is in it only if the flow
   * leaves it out by name.
   */
  public Table base(Table now, FlowSpec spec) {
    if (columns.isEmpty()) {
      return now;
    }
    Set<String> known =
        Stream.concat(columns.stream(), amendments.stream().map(Amendment::source))
            .map(Column::name)
            .collect(Collectors.toSet());
    List<Column> all =
        Stream.concat(
                columns.stream()
                    .map(
                        then ->
                            now.column(then.name())
                                .filter(
                                    found ->
                                        found.type().definition().equals(then.type().definition()))
                                .orElse(then)),
                now.columns().stream()
                    .filter(
                        column ->
                            !known.contains(column.name())
                                && spec.exceptColumnList().stream()
                                    .anyMatch(name -> name.value().equals(column.name()))))
            .toList();
    List<String> names = Column.names(all);
    return new Table(
        all,
        now.primaryKey(),
        now.uniqueKeys().stream().filter(names::containsAll).toList(),
        now.identity(),
        now.partitioned());
  }

  /** With the amendments that the flow lacks. */
  public Flow amend(Flow flow) {
    Flow amended = flow;
    for (Amendment amendment :
        amendments.subList(
            Math.min(flow.amendments().size(), amendments.size()), amendments.size())) {
      amended = amendment.applyTo(amended);
    }
    return amended;
  }

  public Lineage plus(List<Amendment> more, String storageNow) {
    return new Lineage(
        columns, storageNow, Stream.concat(amendments.stream(), more.stream()).toList());
  }

  public String toText() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (java.io.DataOutputStream out = new java.io.DataOutputStream(bytes)) {
      out.writeInt(FORMAT);
      Wire.writeList(out, columns, ColumnWire::write);
      Wire.writeText(out, storage);
      Wire.writeList(
          out,
          amendments,
          (to, amendment) -> {
            ColumnWire.write(to, amendment.source());
            Wire.writeNullable(to, amendment.target(), ColumnWire::write);
            Wire.writeNullable(to, amendment.fill(), Wire::writeText);
            to.writeBoolean(amendment.reloads());
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  public static Lineage parse(String text) {
    if (text.isEmpty()) {
      return NONE;
    }
    try (java.io.DataInputStream in =
        new java.io.DataInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(text)))) {
      Wire.checkFormat("the columns of a flow", in.readInt(), FORMAT);
      return new Lineage(
          Wire.readList(in, ColumnWire::read),
          Wire.readText(in),
          Wire.readList(
              in,
              from ->
                  new Amendment(
                      ColumnWire.read(from),
                      Wire.readNullable(from, ColumnWire::read),
                      Wire.readNullable(from, Wire::readText),
                      from.readBoolean())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
