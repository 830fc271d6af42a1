package dev.baleen.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;

/** What a command did. */
public record Exit(int exit, String out, String err) {

  /** Asserts the exit code, and that standard error has these parts and no stack trace. */
  public Exit exits(int expected, String... parts) {
    assertThat(exit).as("exit code, after:%n%s%s", out, err).isEqualTo(expected);
    assertThat(err).doesNotContain("\tat ");
    for (String part : parts) {
      assertThat(err).contains(part);
    }
    return this;
  }

  public List<JsonNode> json() {
    List<JsonNode> objects = new ArrayList<>();
    try {
      for (String line : out.lines().toList()) {
        objects.add(new ObjectMapper().readTree(line));
      }
    } catch (JsonProcessingException e) {
      throw new AssertionError(out, e);
    }
    return objects;
  }
}
