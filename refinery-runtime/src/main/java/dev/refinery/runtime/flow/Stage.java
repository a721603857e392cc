package dev.refinery.runtime.flow;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import dev.refinery.lake.PlanOutdated;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.util.IOUtils;

/** One subtask of a {@link StagePlan} as it runs. It knows nothing of Flink's threads or state. */
public final class Stage implements AutoCloseable {
  private static final long BYTES_BETWEEN_LOOKS = 2 << 20;

  final Host host;
  private final StagePlan plan;
  private final long memoryMax;
  private final List<Step> steps = new ArrayList<>();
  private final List<KeyedStep> keyed = new ArrayList<>();
  private final ListMultimap<String, Inlet<?>> inlets = ArrayListMultimap.create();
  private final StepStates states;
  private Progress upstream = Progress.LOADING;
  private Progress announced = Progress.LOADING;
  private long bytesSinceLook;

  /** {@code memoryMax} is for the changes that all its steps have gathered. */
  public Stage(StagePlan plan, Host host, long memoryMax) {
    this.plan = plan;
    this.host = host;
    this.memoryMax = memoryMax;
    states =
        new StepStates(
            host.store(),
            new LinkedHashSet<>(
                plan.nodes().stream().flatMap(node -> Stream.ofNullable(node.uid())).toList()));
  }

  public void open() throws Exception {
    for (StagePlan.Node node : plan.nodes()) {
      Step step = node.step();
      step.context = new StepContext(this, node.uid() == null ? null : states.of(node.uid()));
      if (node.restored() && step.context.isNew()) {
        throw new PlanOutdated(PlanOutdated.Cause.CHECKPOINT_UNREADABLE);
      }
      node.inputs()
          .forEach(
              input -> steps.get(input.step()).context.addReader(input.number(), (RowStep) step));
      if (step instanceof KeyedStep gathering) {

        keyed.add(gathering);
      } else if (step instanceof Inlet<?> inlet) {
        inlets.put(inlet.name, inlet);
      }
      steps.add(step);
      step.open();
    }
  }

  public void accept(Inlet.Message message) throws Exception {
    for (Inlet<?> inlet : inlets.get(message.inlet())) {
      inlet.take(message);
    }
  }

  public void accept(Parcel parcel) throws Exception {
    if (Math.min(parcel.to().stage(), plan.stages() - 1) != plan.index()) {
      send(parcel);
      return;
    }
    ((KeyedStep) steps.get(parcel.to().step())).accept(parcel.to().input(), parcel.batch());
    bytesSinceLook += parcel.batch().packed().size();
    if (bytesSinceLook >= BYTES_BETWEEN_LOOKS) {
      bytesSinceLook = 0;
      keepWithinMemory();
    }
  }

  private void keepWithinMemory() throws Exception {
    long memory = keyed.stream().mapToLong(KeyedStep::memory).sum();
    for (KeyedStep step :
        keyed.stream().sorted(Comparator.comparingLong(KeyedStep::memory).reversed()).toList()) {
      if (memory > memoryMax) {
        memory -= step.memory();
        step.drain();
        step.release();
      }
    }
  }

  void send(Parcel parcel) {
    host.send(StagePlan.hop(plan.index(), parcel.to().stage(), plan.stages()), parcel);
  }

  /** All that sends to it has come this far. */
  public void reached(Progress progress) {
    upstream = Comparators.max(upstream, progress);
  }

  public void tick() throws Exception {
    for (Step step : steps) {
      step.tick();
    }
  }

  /**
   * Stored rows are read here, up to {@code loadUntil}, so that a long load has many checkpoints.
   */
  public void barrier(long checkpoint, Deadline loadUntil) throws Exception {
    Progress progress = upstream;
    for (Step step : steps) {
      step.load(loadUntil);
      progress = Comparators.min(progress, step.progress());
    }
    if (progress.compareTo(announced) > 0) {
      announced = progress;
      host.announce(progress);
    }
    Barrier barrier = new Barrier(checkpoint, announced);
    for (Step step : steps) {
      step.barrier(barrier);
    }
    keyed.forEach(KeyedStep::release);
    if (barrier.isWhole()) {
      states.opened();
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(steps.stream().<AutoCloseable>map(step -> step::close).toList());
  }
}
