package dev.baleen.source.tables;

import static java.util.Objects.requireNonNull;

import dev.baleen.model.codec.FieldCodec;
import dev.baleen.pipeline.plan.Plan;
import dev.baleen.source.StateBytes;
import java.io.DataInput;
import java.io.DataOutput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the reader of polled or scanned tables keeps in a checkpoint.
 *
 * @param pass the number of the last pass that has begun
 * @param since the number of the first pass after the last completed one
 * @param chunks what is left of the first load
 * @param polls by flow id
 * @param stamps by flow id, for polled tables; format 1 has none
 * @param server the server's {@code Continuity#historyPoint} after all that has been polled, or
 *     empty
 * @param stateless the polled flows whose first load has left rows out of the merge's state
 */
record TablesState(
    Stage stage,
    long pass,
    long since,
    List<Chunk> chunks,
    Map<Integer, PollState> polls,
    Map<Integer, TableStamp> stamps,
    String server,
    Set<Integer> stateless) {
  private static final int FORMAT = 2;

  /** How far the first load is. The constants' names are stored, so they must not change. */
  enum Stage {
    NEW,
    LOADING,
    /** The first load has been read, and ends with the next round. */
    LOADED,
    FOLLOWING
  }

  TablesState at(Stage next) {
    return new TablesState(next, pass, since, chunks, polls, stamps, server, stateless);
  }

  /** Without the flows that have been removed. */
  TablesState retaining(Plan plan) {
    Map<Integer, PollState> polled = new HashMap<>(polls);
    polled.keySet().removeIf(flow -> !plan.has(flow));
    Map<Integer, TableStamp> stamped = new HashMap<>(stamps);
    stamped.keySet().removeIf(flow -> !plan.has(flow));
    return new TablesState(
        stage,
        pass,
        since,
        chunks.stream().filter(chunk -> plan.has(chunk.flow())).toList(),
        polled,
        stamped,
        server,
        stateless.stream().filter(plan::has).collect(Collectors.toSet()));
  }

  TablesState nextPass() {
    return new TablesState(stage, pass + 1, since, chunks, polls, stamps, server, stateless);
  }

  TablesState completed() {
    return new TablesState(stage, pass, pass + 1, chunks, polls, stamps, server, stateless);
  }

  TablesState withChunks(List<Chunk> left) {
    return new TablesState(stage, pass, since, left, polls, stamps, server, stateless);
  }

  TablesState withPolls(Map<Integer, PollState> newer) {
    Map<Integer, PollState> all = new HashMap<>(polls);
    all.putAll(newer);
    return new TablesState(stage, pass, since, chunks, all, stamps, server, stateless);
  }

  TablesState withStamps(Map<Integer, TableStamp> newer) {
    Map<Integer, TableStamp> all = new HashMap<>(stamps);
    all.putAll(newer);
    return new TablesState(stage, pass, since, chunks, polls, all, server, stateless);
  }

  TablesState withServer(String other) {
    return new TablesState(stage, pass, since, chunks, polls, stamps, other, stateless);
  }

  TablesState withStateless(Set<Integer> flows) {
    return new TablesState(stage, pass, since, chunks, polls, stamps, server, Set.copyOf(flows));
  }

  PollState poll(int flow) {
    return requireNonNull(polls.get(flow));
  }

  byte[] toBytes() {
    return StateBytes.write(
        FORMAT,
        this,
        (out, state) -> {
          FieldCodec.writeText(out, stage.name());
          FieldCodec.writeNumber(out, pass);
          FieldCodec.writeNumber(out, since);
          FieldCodec.writeList(out, chunks, Chunk::write);
          FieldCodec.writeById(out, polls, PollState::write);
          FieldCodec.writeById(out, stamps, TableStamp::write);
          FieldCodec.writeText(out, server);
          FieldCodec.writeList(out, stateless, DataOutput::writeInt);
        });
  }

  static TablesState of(byte[] bytes) {
    return StateBytes.read(
            "the state of the polled or scanned tables",
            FORMAT,
            bytes,
            (in, format) ->
                new TablesState(
                    Stage.valueOf(FieldCodec.readText(in)),
                    FieldCodec.readNumber(in),
                    FieldCodec.readNumber(in),
                    FieldCodec.readList(in, Chunk::read),
                    FieldCodec.readById(in, PollState::read),
                    format == 1 ? Map.of() : FieldCodec.readById(in, TableStamp::read),
                    format == 1 ? "" : FieldCodec.readText(in),
                    format == 1
                        ? Set.of()
                        : Set.copyOf(FieldCodec.readList(in, DataInput::readInt))))
        .orElse(new TablesState(Stage.NEW, 0, 1, List.of(), Map.of(), Map.of(), "", Set.of()));
  }
}
