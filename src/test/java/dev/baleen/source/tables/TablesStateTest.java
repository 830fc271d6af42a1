package dev.baleen.source.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baleen.database.source.ColumnStamp;
import dev.baleen.model.BaleenException;
import dev.baleen.model.ErrorCode;
import dev.baleen.model.Row;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TablesStateTest {
  private static final Instant TIME = Instant.parse("2026-01-01T00:00:00.123456Z");

  private static TablesState state(Map<Integer, TableStamp> stamps, String server) {
    Window window =
        new Window(
            List.of(
                new Window.HighMark(null, Instant.EPOCH, Set.of()),
                new Window.HighMark("42", TIME, Set.of("3/17", "4/2"))));
    return new TablesState(
        TablesState.Stage.LOADING,
        9,
        8,
        List.of(new Chunk(7, 0, 9, null, Row.of("m")), new Chunk(7, 1, 9, Row.of("m"), null)),
        Map.of(7, new PollState(window, "41", "above", "ties", "nulls", "a warning", TIME, 2)),
        stamps,
        server,
        server.isEmpty() ? Set.of() : Set.of(7));
  }

  @Test
  void stateSurvivesARoundTrip() {
    TableStamp stamp =
        new TableStamp(
            Map.of("id", new ColumnStamp("query", "731")),
            "16400",
            List.of("id"),
            List.of("16401 9"));
    TablesState state = state(Map.of(7, stamp), "server");

    assertThat(TablesState.of(state.toBytes())).isEqualTo(state);
  }

  @Test
  void formatOneEndsBeforeTheStampsAndTheServer() {
    byte[] formatOne = ByteBuffer.wrap(state(Map.of(), "not read").toBytes()).putInt(1).array();

    assertThat(TablesState.of(formatOne)).isEqualTo(state(Map.of(), ""));
  }

  @Test
  void noBytesMeanASourceThatHasNotRun() {
    assertThat(TablesState.of(new byte[0]).stage()).isEqualTo(TablesState.Stage.NEW);
  }

  @Test
  void newerFormatIsRefused() {
    assertThatThrownBy(() -> TablesState.of(new byte[] {0, 0, 0, 3}))
        .isInstanceOfSatisfying(
            BaleenException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NEWER_FORMAT));
  }
}
