package dev.baleen.model;

/** A bad event on its way to quarantine. It never touches state. */
public record Reject(int flow, Position position, String reason, String raw) implements Event {}
