package dev.baleen.job.operator;

import dev.baleen.pipeline.plan.Plan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.IntSerializer;

/**
 * Remembers the targets whose first load has left rows without state. Every later change ranks
 * above a loaded row, and so needs none. Only a reload has to know, so that it can tell such a row
 * from one that Baleen never wrote. The subtasks pool what they know at a restore, which is early
 * enough, as {@code on_truncate: ignore} can only come with one.
 */
final class StatelessLoads {
  private final ListState<Integer> stored;
  private final Set<Integer> targets = new HashSet<>();

  StatelessLoads(OperatorStateStore store) throws Exception {
    stored =
        store.getUnionListState(
            new ListStateDescriptor<>("stateless loads", IntSerializer.INSTANCE));
    stored.get().forEach(targets::add);
  }

  void add(int target) {
    targets.add(target);
  }

  boolean has(int target) {
    return targets.contains(target);
  }

  /**
   * Forgets the targets whose state is discarded, and those that now look for deletes. A reload
   * takes all their rows into state.
   */
  void retain(Plan plan, Set<Integer> withState) {
    targets.retainAll(withState);
    plan.flows().stream()
        .filter(flow -> flow.source().reading().compares())
        .forEach(flow -> targets.remove(flow.target().id()));
  }

  void snapshot() throws Exception {
    stored.update(List.copyOf(targets));
  }
}
