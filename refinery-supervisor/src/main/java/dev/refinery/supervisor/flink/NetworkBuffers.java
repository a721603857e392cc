package dev.refinery.supervisor.flink;

import com.google.common.primitives.Longs;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.sql.algebra.Relation;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;

/**
 * Sizes the network of a cluster in this process, which is fixed before its jobs are built. Each
 * exchange between operators needs some buffers, so a wide project gets smaller ones, and then more
 * memory.
 */
final class NetworkBuffers {
  private static final long SEGMENT_BYTES_MIN = 4 << 10;

  /** Tables that wait for columns may join later, and a channel with no buffer to spare is slow. */
  private static final int HEADROOM = 2;

  private NetworkBuffers() {}

  static void fit(Configuration settings, List<TableGraph> jobs, int parallelism) {
    long exchanges =
        jobs.stream()
            .flatMap(job -> job.tables().stream())
            .mapToLong(NetworkBuffers::exchanges)
            .sum();
    // A subtask needs a buffer for each receiver and one more, and as a receiver one.
    long buffers = HEADROOM * exchanges * parallelism * (parallelism + 2);
    long bytes = settings.get(TaskManagerOptions.NETWORK_MEMORY_MAX).getBytes();
    long segment =
        Longs.constrainToRange(
            Long.highestOneBit(bytes / Math.max(1, buffers)),
            SEGMENT_BYTES_MIN,
            settings.get(TaskManagerOptions.MEMORY_SEGMENT_SIZE).getBytes());
    MemorySize memory = new MemorySize(Math.max(bytes, buffers * segment));
    settings.set(TaskManagerOptions.MEMORY_SEGMENT_SIZE, new MemorySize(segment));
    settings.set(TaskManagerOptions.NETWORK_MEMORY_MIN, memory);
    settings.set(TaskManagerOptions.NETWORK_MEMORY_MAX, memory);
  }

  /** A generous count, in which a report to the committer is one too. */
  private static long exchanges(TableNode table) {
    long ofWriter = 4;
    return table instanceof TableNode.Derived derived
        ? ofWriter
            + derived
                .plan()
                .query()
                .nodes()
                .mapToLong(
                    node ->
                        node instanceof Relation.Join || node instanceof Relation.Window
                            ? 3
                            : node instanceof Relation.Scan ? 0 : 1)
                .sum()
        : ofWriter;
  }
}
