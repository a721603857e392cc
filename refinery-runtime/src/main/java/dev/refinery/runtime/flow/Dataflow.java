package dev.refinery.runtime.flow;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A job's steps, as they are wired. A keyed step goes into the stage after the last of its inputs,
 * and any other into its input's own. So a step's stage, which has its state, depends only on what
 * comes before it.
 */
public final class Dataflow {
  private static final int LAST = Integer.MAX_VALUE;

  private final SortedMap<Integer, List<StagePlan.Node>> stages =
      new TreeMap<>(Map.of(0, new ArrayList<>()));
  private final SetMultimap<Integer, Integer> exchanges = HashMultimap.create();
  private final Set<List<Object>> uids = new HashSet<>();
  private String prefix = "";
  private boolean restored;

  /**
   * The uids of the steps from here on begin with this. If {@code kept}, a checkpoint has their
   * state.
   */
  public void beginPart(String uidPrefix, boolean kept) {
    prefix = uidPrefix;
    restored = kept;
  }

  public Flow empty(RowType columns) {
    return new Flow(this, columns, List.of());
  }

  /**
   * Adds an {@link Inlet}, or a step that makes rows up. {@code uid} is null if it has no state.
   */
  public Flow start(Step step, @Nullable String uid, RowType columns) {
    return new Flow(this, columns, List.of(add(0, step, uid, List.of())));
  }

  Flow chain(Flow input, RowStep step, @Nullable String uid, RowType columns) {
    List<Flow.Tap> taps = new ArrayList<>();
    Multimaps.index(input.taps, Flow.Tap::stage)
        .asMap()
        .forEach(
            (stage, inputs) ->
                taps.add(add(stage, step, uid, inputs.stream().map(Flow.Tap::output).toList())));
    return new Flow(this, columns, taps);
  }

  public Flow exchange(KeyedStep step, String uid, RowType columns, Flow.Routed... inputs) {
    int latest =
        Stream.of(inputs)
            .flatMap(input -> input.rows().taps.stream())
            .mapToInt(Flow.Tap::stage)
            .max()
            .orElse(0);
    return exchange(latest + 1, step, uid, columns, List.of(inputs));
  }

  /** For a step that keeps its state while its inputs come and go. No keyed step can follow it. */
  public Flow exchangeLast(KeyedStep step, String uid, RowType columns, Flow.Routed input) {
    return exchange(LAST, step, uid, columns, List.of(input));
  }

  private Flow exchange(
      int stage, KeyedStep step, String uid, RowType columns, List<Flow.Routed> inputs) {
    Flow.Tap added = add(stage, step, uid, List.of());
    for (int number = 0; number < inputs.size(); number++) {
      Flow rows = inputs.get(number).rows();
      Parcel.Address address = new Parcel.Address(stage, added.output().step(), number);
      chain(rows, new Packer(rows.columns(), inputs.get(number).routing(), address), null, columns);
      rows.taps.forEach(tap -> exchanges.put(tap.stage(), stage));
    }
    return new Flow(this, columns, List.of(added));
  }

  private Flow.Tap add(int stage, Step step, @Nullable String name, List<StagePlan.Output> inputs) {
    String uid = name == null ? null : prefix + name;
    checkState(uid == null || uids.add(List.of(stage, uid)), "Two steps are named %s", uid);
    List<StagePlan.Node> nodes = stages.computeIfAbsent(stage, unused -> new ArrayList<>());
    nodes.add(new StagePlan.Node(step, uid, restored && step instanceof KeyedStep, inputs));
    return new Flow.Tap(stage, new StagePlan.Output(nodes.size() - 1, 0));
  }

  /** In order. Each sends to the one after it, if only to tell it of the job's progress. */
  public List<StagePlan> stages() {
    int count = stages.size();
    SetMultimap<Integer, Integer> next = HashMultimap.create();
    exchanges.forEach(
        (from, to) -> {
          for (int at = from; at < Math.min(to, count - 1); at = StagePlan.hop(at, to, count)) {
            next.put(at, StagePlan.hop(at, to, count));
          }
        });
    IntStream.range(1, count).forEach(stage -> next.put(stage - 1, stage));
    List<StagePlan> plans = new ArrayList<>();
    stages.forEach(
        (stage, nodes) ->
            plans.add(
                new StagePlan(
                    "stage/" + (stage == LAST ? "last" : stage),
                    plans.size(),
                    count,
                    List.copyOf(nodes),
                    Set.copyOf(next.get(plans.size())))));
    return plans;
  }
}
