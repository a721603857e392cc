package dev.refinery.cli.cluster;

import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.supervisor.ConsumerSupervisor;
import dev.refinery.supervisor.Supervisor;
import dev.refinery.supervisor.cluster.ApplicationCluster;
import dev.refinery.supervisor.cluster.ApplicationLife;
import dev.refinery.supervisor.cluster.Deployable;
import dev.refinery.supervisor.cluster.SupervisorThread;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.workspace.ProjectFiles;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import dev.refinery.workspace.Workspace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * The entry point in Flink's application mode: it supervises phase 1, or one consumer, inside the
 * JobManager. It ends with its job failed whenever that needs a new plan, to be started again.
 */
public final class Application {
  private static final Logger LOG = LoggerFactory.getLogger(Application.class);
  private static final Duration PAUSE = Duration.ofSeconds(10);

  @Option(names = "--project", required = true)
  Path folder = Path.of(".");

  @Option(names = "--profile", required = true)
  String profile = "";

  @Option(names = "--consumer")
  @Nullable String consumer;

  private final ApplicationLife life = new ApplicationLife();

  private Application() {}

  public static void main(String[] arguments) throws Exception {
    Application application = new Application();
    new CommandLine(application).setExpandAtFiles(false).parseArgs(arguments);
    application.run();
  }

  private void run() throws Exception {
    Project project = ProjectReader.read(folder, System.getenv(), profile);
    Deployable.require(new Workspace(project, profile));
    Map<String, byte[]> files = ProjectFiles.of(project);
    TableName log = logOf(project);
    // Once there is a job, Flink takes an exception from here as fatal, and never reports the job.
    while (!life.isSpent()) {
      try (SupervisorThread supervisor =
          new SupervisorThread(
              files,
              System.getenv(),
              profile,
              (workspace, listener, stop) -> supervise(workspace, listener, stop, log))) {
        awaitEnd(supervisor);
      }
    }
    Exception refusal = life.refusal();
    if (refusal != null) {
      throw refusal;
    }
  }

  private void awaitEnd(SupervisorThread supervisor) throws InterruptedException {
    try {
      while (!supervisor.awaitEnd(PAUSE)) {
        LOG.trace("The supervisor is at work");
      }
    } catch (InterruptedException e) {
      life.leave();
      throw e;
    } catch (RuntimeException failure) {
      LOG.warn("The supervisor failed: {}", failure.getMessage());
      if (!life.isSpent()) {
        Thread.sleep(PAUSE.toMillis());
      }
    }
  }

  private TableName logOf(Project project) {
    String name = consumer;
    if (name == null) {
      return TableName.commits(project.name());
    }
    List<String> names = project.consumers().stream().map(Consumer::name).toList();
    if (!names.contains(name)) {
      throw RefineryException.invalid(
          "The project has no consumer \"%s\".%s"
              .formatted(name, Spelling.didYouMean(name, names)));
    }
    return TableName.commits(project.name(), name);
  }

  private void supervise(Workspace workspace, RunListener listener, StopSignal stop, TableName log)
      throws Exception {
    Cluster.Opener cluster =
        (functions, lake) -> new ApplicationCluster(workspace, functions, lake, log, life);
    if (consumer == null) {
      Supervisor.supervise(workspace, listener, stop, cluster);
    } else {
      ConsumerSupervisor.execute(workspace, consumer, listener, stop, cluster);
    }
  }
}
