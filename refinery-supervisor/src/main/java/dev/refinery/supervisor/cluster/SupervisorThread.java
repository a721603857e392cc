package dev.refinery.supervisor.cluster;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Secrets;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.ProjectFiles;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A supervisor on a thread inside Flink, with its own copy of the project. */
public final class SupervisorThread implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger("refinery");

  /**
   * Together less than the three minutes after which Flink ends a TaskManager over a stuck task.
   */
  private static final Duration LAST_COMMITS_LIMIT = Duration.ofSeconds(100);

  private static final Duration INTERRUPT_LIMIT = Duration.ofSeconds(40);

  public interface Work {
    void run(Workspace workspace, RunListener listener, StopSignal stop) throws Exception;
  }

  private final StopSignal stop = new StopSignal();
  private final Path folder;
  private final Thread thread;
  private volatile @Nullable RuntimeException failure;

  public SupervisorThread(
      Map<String, byte[]> files, Map<String, String> environment, String profile, Work work)
      throws IOException {

    folder = ProjectFiles.unpack(files);
    thread = new Thread(() -> run(work, environment, profile), "Refinery's supervisor");
    thread.setDaemon(true);
    thread.setContextClassLoader(getClass().getClassLoader());
    thread.start();
  }

  private void run(Work work, Map<String, String> environment, String profile) {
    Secrets secrets = Secrets.NONE;
    try {
      Workspace workspace =
          new Workspace(ProjectReader.read(folder, environment, profile), profile);
      secrets = workspace.project().secrets();
      work.run(workspace, listener(secrets), stop);
    } catch (Exception | Error cause) {
      listener(secrets).failure("The supervisor stopped", cause);
      // Flink shows this with all its causes, and those may hold a secret.
      RefineryException told = RefineryException.failed(secrets.hideIn(Failures.message(cause)));
      failure =
          cause instanceof SuppressRestartsException ? new SuppressRestartsException(told) : told;
    }
  }

  private static RunListener listener(Secrets secrets) {
    return new LogListener(LOG::info, LOG::warn, secrets, Ticker.systemTicker());
  }

  /** Returns whether it has ended within this time, and throws if it has failed. */
  public boolean awaitEnd(Duration time) throws InterruptedException {
    thread.join(time.toMillis());
    boolean ended = !thread.isAlive();
    RuntimeException cause = failure;
    if (cause != null) {
      throw cause;
    }
    return ended;
  }

  /** Does what Ctrl-C does. A supervisor that outlives this is fenced out by the next. */
  @Override
  public void close() {
    stop.request();
    Uninterruptibles.joinUninterruptibly(thread, LAST_COMMITS_LIMIT);
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread, INTERRUPT_LIMIT);
    FileUtils.deleteDirectoryQuietly(folder.toFile());
  }
}
