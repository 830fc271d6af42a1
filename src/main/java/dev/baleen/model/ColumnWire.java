package dev.baleen.model;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** The bytes of a column's description. Kinds and traits are stored by their names. */
public final class ColumnWire {
  private ColumnWire() {}

  public static void write(DataOutput out, Column column) throws IOException {
    ColumnType type = column.type();
    for (String text : List.of(column.name(), type.kind().name(), type.sql(), type.base())) {
      Wire.writeText(out, text);
    }
    out.writeInt(type.precision());
    out.writeInt(type.scale());
    Wire.writeNullable(
        out,
        type.custom(),
        (to, custom) -> {
          Wire.writeText(to, custom.name().schema());
          Wire.writeText(to, custom.name().name());
          Wire.writeList(to, custom.labels(), Wire::writeText);
          Wire.writeText(to, custom.definition());
        });
    Wire.writeNullable(
        out,
        type.vendor(),
        (to, vendor) -> {
          Wire.writeText(to, vendor.sql());
          Wire.writeText(to, vendor.name());
          Wire.writeNullable(to, vendor.charset(), Wire::writeText);
          to.writeLong(vendor.size());
          Wire.writeList(to, vendor.labels(), Wire::writeText);
        });
    Wire.writeNullable(out, column.collation(), Wire::writeText);
    Wire.writeList(
        out, column.traits().stream().map(Enum::name).sorted().toList(), Wire::writeText);
  }

  public static Column read(DataInput in) throws IOException {
    return new Column(
        Wire.readText(in),
        new ColumnType(
            ColumnType.Kind.valueOf(Wire.readText(in)),
            Wire.readText(in),
            Wire.readText(in),
            in.readInt(),
            in.readInt(),
            Wire.readNullable(
                in,
                from ->
                    new ColumnType.Custom(
                        new TableName(Wire.readText(from), Wire.readText(from)),
                        Wire.readList(from, Wire::readText),
                        Wire.readText(from))),
            Wire.readNullable(
                in,
                from ->
                    new ColumnType.Vendor(
                        Wire.readText(from),
                        Wire.readText(from),
                        Wire.readNullable(from, Wire::readText),
                        from.readLong(),
                        Wire.readList(from, Wire::readText)))),
        Wire.readNullable(in, Wire::readText),
        Set.copyOf(Wire.readList(in, from -> Column.Trait.valueOf(Wire.readText(from)))));
  }
}
