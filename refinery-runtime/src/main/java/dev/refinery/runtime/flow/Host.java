package dev.refinery.runtime.flow;

import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.state.Store;
import java.nio.file.Path;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.metrics.MetricGroup;

/** What a {@link Stage} needs of the subtask that runs it. */
public interface Host {
  TaskInfo task();

  Store store();

  /** Sends a parcel to a later stage, which may not be its last. */
  void send(int stage, Parcel parcel);

  void report(WriterReport report);

  /** Tells the later stages and the committer. */
  void announce(Progress progress);

  /** The name for a new file on the local disk. */
  Path scratch();

  MetricGroup metrics();

  /** The supervisor sees the sum of those with one name. */
  LongCounter counter(String name);
}
