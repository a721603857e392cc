package dev.refinery.cli.cluster;

import dev.refinery.cli.Workspace;
import java.util.Map;

/** The Flink settings that only a cluster can have, as opposed to those that a job brings. */
public final class ClusterSettings {
  private ClusterSettings() {}

  /** The defaults for a cluster that runs one {@link Application}. */
  public static Map<String, String> application(Workspace workspace) {
    return Map.of(
        // The JobManager also plans SQL, and loads Iceberg and the destinations' clients.
        "jobmanager.memory.jvm-metaspace.size",
        "384m",
        // A TaskManager that outlasts a JobManager loads the job's classes again, and keeps both.
        "taskmanager.memory.jvm-metaspace.size",
        "384m",
        // A supervisor learns from accumulators, which travel with heartbeats, of a new column.
        "heartbeat.interval",
        "2 s",
        // Libraries' shutdown hooks still use the job's class loader.
        "classloader.check-leaked-classloader",
        "false",
        // The operator's health check goes by this.
        "execution.checkpointing.interval",
        workspace.project().commitEvery().toMillis() + " ms");
  }
}
