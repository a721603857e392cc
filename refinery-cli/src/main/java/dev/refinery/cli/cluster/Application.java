package dev.refinery.cli.cluster;

import dev.refinery.cli.ProjectFiles;
import dev.refinery.cli.Terminal;
import dev.refinery.cli.Workspace;
import dev.refinery.cli.flink.Cluster;
import dev.refinery.cli.run.ConsumerRun;
import dev.refinery.cli.run.Run;
import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import dev.refinery.model.yaml.ProjectReader;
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

  private final Life life = new Life();

  /** What the supervisor's thread and Flink's know of the cluster's one job. */
  static final class Life {
    private volatile boolean spent;
    private volatile boolean leaving;
    private volatile @Nullable Exception refusal;

    /** The job has been stopped. */
    void spend() {
      spent = true;
    }

    /** Flink did not take the job, and will take no other. */
    void refused(@Nullable Exception cause) {
      refusal = cause;
    }

    boolean isSpent() {
      return spent || refusal != null;
    }

    /** This JobManager has stopped leading, so the job is the next one's. */
    boolean isLeaving() {
      return leaving;
    }
  }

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
      try (Supervision supervision =
          new Supervision(
              files,
              System.getenv(),
              profile,
              (workspace, terminal) -> supervise(workspace, terminal, log))) {
        awaitEnd(supervision);
      }
    }
    Exception refusal = life.refusal;
    if (refusal != null) {
      throw refusal;
    }
  }

  private void awaitEnd(Supervision supervision) throws InterruptedException {
    try {
      while (!supervision.awaitEnd(PAUSE)) {
        LOG.trace("The supervisor is at work");
      }
    } catch (InterruptedException e) {
      life.leaving = true;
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

  private void supervise(Workspace workspace, Terminal terminal, TableName log) throws Exception {
    Cluster.Opener cluster =
        (functions, lake) -> new ApplicationCluster(workspace, functions, lake, log, life);
    if (consumer == null) {
      Run.supervise(workspace, terminal, cluster);
    } else {
      ConsumerRun.execute(workspace, consumer, terminal, cluster);
    }
  }
}
