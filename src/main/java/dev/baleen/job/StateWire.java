package dev.baleen.job;

import dev.baleen.database.Batch;
import dev.baleen.model.Removals;
import dev.baleen.model.Wire;
import dev.baleen.target.Ledger;
import dev.baleen.target.Pending;
import dev.baleen.target.Receipt;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Set;

/** The bytes of the committer's state. */
final class StateWire {
  private StateWire() {}

  static void writeLedger(DataOutput out, Ledger ledger) throws IOException {
    Wire.writeText(out, ledger.epoch());
    Wire.writeById(out, ledger.flows(), Wire::writeNumber);
    Wire.writeText(out, ledger.head());
    Wire.writeNumber(out, ledger.step());
    Wire.writeList(out, ledger.pending(), StateWire::writePending);
  }

  static Ledger readLedger(DataInput in) throws IOException {
    return new Ledger(
        Wire.readText(in),
        Wire.readById(in, Wire::readNumber),
        Wire.readText(in),
        Wire.readNumber(in),
        Wire.readList(in, StateWire::readPending));
  }

  private static void writePending(DataOutput out, Pending pending) throws IOException {
    Wire.writeNumber(out, pending.checkpoint());
    Wire.writeText(out, pending.id());
    Wire.writeList(out, pending.receipts(), StateWire::writeReceipt);
    EventWire.writeMark(out, pending.mark());
    out.writeBoolean(pending.marked());
  }

  private static Pending readPending(DataInput in) throws IOException {
    return new Pending(
        Wire.readNumber(in),
        Wire.readText(in),
        Wire.readList(in, StateWire::readReceipt),
        EventWire.readMark(in),
        in.readBoolean());
  }

  static void writeReceipt(DataOutput out, Receipt receipt) throws IOException {
    out.writeInt(receipt.batch().writer());
    out.writeInt(receipt.batch().interval());
    Wire.writeById(out, receipt.counts(), EventWire::writeCounts);
    Wire.writeById(out, receipt.tables(), StateWire::writeRows);
    Wire.writeNumber(out, receipt.rejects());
    Wire.writeById(out, receipt.late(), Wire::writeNumber);
    Wire.writeById(out, receipt.warnings(), Wire::writeText);
    Wire.writeById(out, receipt.removals(), StateWire::writeRemovals);
  }

  static Receipt readReceipt(DataInput in) throws IOException {
    return new Receipt(
        new Batch(in.readInt(), in.readInt()),
        Wire.readById(in, EventWire::readCounts),
        Wire.readById(in, StateWire::readRows),
        Wire.readNumber(in),
        Wire.readById(in, Wire::readNumber),
        Wire.readById(in, Wire::readText),
        Wire.readById(in, StateWire::readRemovals));
  }

  private static void writeRows(DataOutput out, Receipt.Rows rows) throws IOException {
    Wire.writeNumber(out, rows.count());
    Wire.writeList(out, rows.kept(), DataOutput::writeInt);
  }

  private static Receipt.Rows readRows(DataInput in) throws IOException {
    return new Receipt.Rows(Wire.readNumber(in), Set.copyOf(Wire.readList(in, DataInput::readInt)));
  }

  static void writeRemovals(DataOutput out, Removals removals) throws IOException {
    Wire.writeNumber(out, removals.before());
    Wire.writeNumber(out, removals.removed());
  }

  static Removals readRemovals(DataInput in) throws IOException {
    return new Removals(Wire.readNumber(in), Wire.readNumber(in));
  }
}
