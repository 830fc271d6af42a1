package dev.baleen.database;

import java.time.Instant;
import java.util.Set;

/**
 * What a database is doing at one moment.
 *
 * @param open names the transactions of other sessions
 * @param horizon the dialect's word for the oldest transaction that may not have ended
 */
public record Activity(Instant now, Set<String> open, String horizon) {}
