package dev.refinery.supervisor;

import dev.refinery.job.kafka.GroupOffsets;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.local.ProjectBroker;
import dev.refinery.local.ProjectLock;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.supervisor.control.ControlEndpoint;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.TopicBacklog;
import dev.refinery.workspace.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a run holds from its start to its end: the project's lock, its broker, registry, catalog and
 * Flink.
 */
final class Services implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Services.class);

  private final Workspace workspace;

  private final Deque<AutoCloseable> opened;
  private final @Nullable ProjectBroker broker;
  private final @Nullable EmbeddedRegistry registry;
  private final Lake lake;
  private final UserFunctions functions;
  private final Cluster cluster;
  private final @Nullable GroupOffsets group;

  private Services(
      Workspace workspace,
      boolean ownsProcess,
      boolean follow,
      Cluster.Opener opener,
      Deque<AutoCloseable> opened)
      throws Exception {
    this.workspace = workspace;
    this.opened = opened;
    opened.push(ProjectLock.acquire(workspace.project().stateFolder()));
    broker =
        workspace.profile().kafka().isEmpty()
            ? ProjectBroker.own(workspace.kafkaFolder(), workspace.logFile("kafka"))
            : null;
    if (broker != null) {
      opened.push(broker);
    }
    boolean needsRegistry =
        !workspace.project().published().isEmpty()
            || workspace.project().sources().stream()
                .anyMatch(source -> source.format().needsRegistry());
    registry =
        (needsRegistry || (follow && broker != null)) && workspace.profile().registry().isEmpty()
            ? EmbeddedRegistry.start(workspace.registryFolder())
            : null;
    if (registry != null) {
      opened.push(registry);
    }
    File scratch = workspace.scratch().toFile();
    FileUtils.deleteDirectory(scratch);
    Files.createDirectories(scratch.toPath());
    opened.push(() -> FileUtils.deleteDirectoryQuietly(scratch));
    // Libraries unpack some 100 MB into this folder, which a killed run would leave behind in /tmp.
    // Flink reads the setting as a list, so the folder's path must not look like one.
    if (ownsProcess && !scratch.getPath().matches(".*[,:].*")) {
      System.setProperty("java.io.tmpdir", scratch.getPath());
    }
    // No lag tool watches the embedded broker, which would have to start its groups for this.
    group =
        broker == null
            ? new GroupOffsets(workspace.profileKafka(), workspace.project().name())
            : null;
    if (group != null) {
      opened.push(group);
    }
    lake = workspace.openLake();
    opened.push(lake);
    opened.push(this::noteIfCaughtUp);
    functions = UserFunctions.loadCopies(workspace.project(), workspace.scratch().resolve("lib"));
    opened.push(functions);
    cluster = opener.open(functions, lake);
    opened.push(cluster);
    TableName.commitLogs(workspace.project()).stream()
        .filter(cluster::hosts)
        .forEach(log -> CommitLog.ensure(lake, log).claim(cluster.owner()));
  }

  private void noteIfCaughtUp() {
    try {
      if (broker != null && broker.hasServed()) {
        Optional<Commit> last = CommitLog.last(lake, TableName.commits(workspace.project().name()));
        TopicBacklog.noteIfCaughtUp(
            workspace, kafka(), last.map(Commit::offsets).orElse(Offsets.NONE));
      }
    } catch (IOException | RuntimeException e) {
      // The note only saves time, so a broker or catalog that has gone must not fail the run.
      LOG.info("The next status will have to start the broker", e);
    }
  }

  /** Starts the services, and takes the project's tables over from any other run. */
  static Services open(
      Workspace workspace, boolean ownsProcess, boolean follow, Cluster.Opener cluster)
      throws Exception {
    Deque<AutoCloseable> opened = new ArrayDeque<>();
    try {
      return new Services(workspace, ownsProcess, follow, cluster, opened);
    } catch (Exception e) {
      IOUtils.closeAllQuietly(opened);
      throw e;
    }
  }

  Lake lake() {
    return lake;
  }

  UserFunctions functions() {
    return functions;
  }

  Cluster cluster() {
    return cluster;
  }

  boolean deployed() {
    return cluster.owner().startsWith(ControlChannel.DEPLOYED);
  }

  /** A job would wait for ever on an embedded broker that has died. */
  void requireBrokerAlive() {
    embeddedBroker();
  }

  /** Waits for the embedded broker to serve. */
  KafkaAccess kafka() {
    return workspace.kafka(broker, registry);
  }

  Optional<String> embeddedRegistry() {
    return Optional.ofNullable(registry).map(EmbeddedRegistry::url);
  }

  Optional<String> embeddedBroker() {
    return Optional.ofNullable(broker).map(ProjectBroker::bootstrapServers);
  }

  void showProgress(Commit ofPhaseOne) {
    if (group != null) {
      group.commit(ofPhaseOne.offsets());
    }
  }

  void requireOwnership() {
    CommitLog.ensure(lake, TableName.commits(workspace.project().name()))
        .requireOwner(cluster.owner());
  }

  ControlEndpoint control(TableName log, RunListener listener) {
    return new ControlEndpoint(lake, log, cluster.owner(), workspace.project().secrets(), listener);
  }

  JobSite site(String job, boolean follow) {
    return new JobSite(
        lake,
        cluster.owner(),
        workspace.checkpointsOf(cluster.checkpoints(), job),
        cluster.parallelism(),
        follow,
        workspace.project().housekeeping(),
        workspace.clock());
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(opened);
  }
}
