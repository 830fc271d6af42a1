package dev.baleen.job;

import dev.baleen.model.Wire;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * How one type is written in state and between tasks. Its name and number are stored beside the
 * data, so a later release knows how to read it and an earlier one knows that it cannot.
 */
record Format<T>(
    String name, int number, Class<T> type, Wire.Writer<T> writer, Wire.Reader<T> reader) {

  TypeInformation<T> typeInformation() {
    return new FormatType<>(name);
  }

  FormatSerializer<T> serializer() {
    return new FormatSerializer<>(name);
  }
}
