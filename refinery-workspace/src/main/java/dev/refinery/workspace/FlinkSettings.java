package dev.refinery.workspace;

import dev.refinery.sql.functions.UserFunctions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** How Flink is set up: our defaults, then the profile, then what correctness rests on. */
public final class FlinkSettings {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int EMBEDDED_PARALLELISM_MAX = 4;

  private FlinkSettings() {}

  /** For a streaming job on a cluster that has these settings of its own. */
  public static Configuration onCluster(Workspace workspace, Configuration cluster) {
    Configuration settings = Configuration.fromMap(jobDefaults(workspace));
    settings.set(CoreOptions.DEFAULT_PARALLELISM, cluster.get(CoreOptions.DEFAULT_PARALLELISM));
    applyProfile(workspace, settings);
    return settings;
  }

  public static Configuration streaming(
      Workspace workspace, UserFunctions functions, boolean follow) {
    Map<String, String> defaults = jobDefaults(workspace);
    // One budget for all of RocksDB, however many jobs and tables share the process.
    defaults.put("state.backend.rocksdb.memory.managed", "false");
    defaults.put("state.backend.rocksdb.memory.fixed-per-tm", "1 gb");
    // A parcel fills one, and each stage of each job needs a few dozen.
    defaults.put("taskmanager.memory.segment-size", "16 kb");
    // Accumulators, and so progress, travel with heartbeats. A job that follows is mostly idle.
    defaults.put("heartbeat.interval", follow ? "1 s" : "300 ms");
    Configuration settings = inProcess(workspace, functions, defaults);
    // Flink would end the process over a task that is slow to cancel, such as one in mid-commit.
    settings.setString("task.cancellation.timeout", "0");
    // RocksDB's files belong on the project's disk, not in a /tmp that may be memory.
    settings.set(ClusterOptions.PROCESS_WORKING_DIR_BASE, workspace.scratch().toString());
    return settings;
  }

  /** An environment whose jobs each start a small cluster of their own. */
  public static StreamExecutionEnvironment batchEnvironment(
      Workspace workspace, UserFunctions functions) {
    Configuration settings =
        inProcess(workspace, functions, Map.of("taskmanager.memory.managed.size", "1 gb"));
    settings.setString("execution.runtime-mode", "BATCH");
    settings.setString("execution.target", "local");
    settings.setString("execution.attached", "true");
    settings.removeKey("execution.checkpointing.interval");
    settings.set(TaskManagerOptions.NUM_TASK_SLOTS, settings.get(CoreOptions.DEFAULT_PARALLELISM));
    return new StreamExecutionEnvironment(settings, functions.classLoader());
  }

  private static Map<String, String> jobDefaults(Workspace workspace) {
    Map<String, String> defaults = new HashMap<>();

    defaults.put("execution.checkpointing.incremental", "true");
    defaults.put(
        "execution.checkpointing.interval", workspace.project().commitEvery().toMillis() + " ms");
    // Every checkpoint adds a small file. In levels, merging a few of them rewrites a whole level.
    defaults.put("state.backend.rocksdb.compaction.style", "UNIVERSAL");
    defaults.put("state.backend.rocksdb.use-bloom-filter", "true");
    defaults.put(
        "state.backend.rocksdb.compression.per.level",
        "NO_COMPRESSION;NO_COMPRESSION;LZ4_COMPRESSION");
    defaults.put("state.backend.rocksdb.options-factory", StateOptions.class.getName());
    defaults.put("state.backend.rocksdb.log.level", "WARN_LEVEL");
    defaults.put("state.backend.rocksdb.log.max-file-size", "1 mb");

    // Each operator would keep four threads for its checkpoints. Its own one for them will do.
    defaults.put("state.backend.rocksdb.checkpoint.transfer.thread.num", "1");
    return defaults;
  }

  private static void applyProfile(Workspace workspace, Configuration settings) {
    workspace.profile().flink().forEach(settings::setString);
    settings.setString("pipeline.object-reuse", "true");
    settings.setString("pipeline.generic-types", "false");
    // The supervisor starts a job again, because it must look at the tables first.
    settings.setString("restart-strategy.type", "none");
    // Each job has a folder of its own under this one.
    settings.removeConfig(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
  }

  private static Configuration inProcess(
      Workspace workspace, UserFunctions functions, Map<String, String> defaults) {
    Configuration settings = Configuration.fromMap(defaults);
    settings.set(
        CoreOptions.DEFAULT_PARALLELISM,
        Math.min(EMBEDDED_PARALLELISM_MAX, Runtime.getRuntime().availableProcessors()));
    settings.setString("taskmanager.memory.network.min", "256 mb");
    settings.setString("taskmanager.memory.network.max", "256 mb");
    // All parts share one process, so a silent one is only busy. Yet Flink keeps the cancelled
    // timer of each heartbeat in memory for this long.
    settings.setString("heartbeat.timeout", "3 min");
    settings.setString("pekko.ask.timeout", "10 min");
    // A wide job takes a while to deploy, and its first tasks ask for the output of its last.
    settings.setString("taskmanager.network.request-backoff.max", "600000");
    settings.setString("taskmanager.network.partition-request-timeout", "10 min");
    settings.setString("rest.bind-port", "0");
    applyProfile(workspace, settings);
    for (String key :
        List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      settings.setString(key, LOOPBACK);
    }
    settings.setString("web.submit.enable", "false");
    // These describe the profile's cluster, with files and services that this process lacks.
    settings.setString("high-availability.type", "NONE");
    settings.setString("security.ssl.rest.enabled", "false");
    settings.setString("security.ssl.internal.enabled", "false");
    if (!functions.jars().isEmpty()) {
      settings.set(
          PipelineOptions.JARS,
          functions.jars().stream().map(jar -> jar.toUri().toString()).toList());
      // As the planner loads them; and a library in such a jar must not displace Refinery's own.
      settings.set(CoreOptions.CLASSLOADER_RESOLVE_ORDER, "parent-first");
      // Hadoop and Iceberg keep the loader of the first job that used them, for later jobs.
      settings.set(CoreOptions.CHECK_LEAKED_CLASSLOADER, false);
    }
    return settings;
  }
}
