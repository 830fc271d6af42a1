package dev.baleen.pipeline;

import dev.baleen.model.Endpoint;

/** The {@code source} section of a pipeline file. */
public sealed interface SourceSpec {

  /** The values of {@code source.type}. */
  enum Type {
    POSTGRES,
    FILES
  }

  Type type();

  /**
   * A database that is read through its log.
   *
   * @param chunkRows how many rows one query of the first load reads
   */
  record Log(Type type, Endpoint endpoint, int chunkRows) implements SourceSpec {}

  /** Files in a folder. */
  record Folder(Format format) implements SourceSpec {
    /** The values of {@code source.format}. */
    public enum Format {
      JSONL
    }

    @Override
    public Type type() {
      return Type.FILES;
    }
  }
}
