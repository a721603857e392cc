package dev.refinery.runtime.testing;

import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.flow.Host;
import dev.refinery.runtime.flow.Parcel;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.flow.Stage;
import dev.refinery.runtime.flow.StagePlan;
import dev.refinery.runtime.state.Store;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.UUID;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.InstantiationUtil;

/**
 * One subtask of a stage, with its state in memory. What it sends waits until the test passes it
 * on.
 */
final class StageSubtask implements Host {
  record Sent(int stage, Parcel parcel) {}

  final Queue<Sent> sent = new ArrayDeque<>();
  final MemoryEntries entries;
  final Stage stage;
  final HarnessJob job;
  Progress announced = Progress.LOADING;
  private final TaskInfo task;

  StageSubtask(HarnessJob job, StagePlan plan, int index, int parallelism, MemoryEntries entries)
      throws Exception {
    this.job = job;
    this.entries = entries;
    task = new TaskInfoImpl(plan.uid(), parallelism, index, parallelism, 0);
    stage = new Stage(InstantiationUtil.clone(plan), this, 64 << 20);
  }

  @Override
  public TaskInfo task() {
    return task;
  }

  @Override
  public Store store() {
    return new Store(entries, new byte[] {0});
  }

  @Override
  public void send(int next, Parcel parcel) {
    sent.add(new Sent(next, parcel));
  }

  @Override
  public void report(WriterReport report) {
    job.report(report);
  }

  @Override
  public void announce(Progress progress) {
    announced = progress;
  }

  @Override
  public Path scratch() {
    return Path.of(System.getProperty("java.io.tmpdir"), "refinery-" + UUID.randomUUID());
  }

  @Override
  public MetricGroup metrics() {
    return new UnregisteredMetricsGroup();
  }

  @Override
  public LongCounter counter(String name) {
    return new LongCounter();
  }
}
