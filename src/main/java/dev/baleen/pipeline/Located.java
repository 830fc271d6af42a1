package dev.baleen.pipeline;

/** A value of the pipeline file, with its place as {@code file:line:column}. */
public record Located<T>(T value, String place) {}
