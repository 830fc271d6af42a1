package dev.baleen.target;

import java.util.List;

/**
 * The committer's state in a checkpoint.
 *
 * @param head the last commit that was known to be done, or empty
 * @param step how many commits that makes
 * @param pending oldest first; the last is this checkpoint's own
 */
public record Ledger(
    String epoch, String fingerprint, String head, long step, List<Pending> pending) {}
