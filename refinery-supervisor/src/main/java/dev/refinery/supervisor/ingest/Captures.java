package dev.refinery.supervisor.ingest;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.ingest.postgres.TableCapture;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Lake;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.model.Advice;
import dev.refinery.model.Counts;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.supervisor.retry.Backoff;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Captures the sources' database tables, each on a thread of its own. */
public final class Captures implements AutoCloseable {

  /** The creation of a slot waits for other transactions, and cannot be interrupted. */
  private static final Duration STOP_MAX = Duration.ofSeconds(30);

  private static final long POLL_MILLIS = 50;

  private final Project project;
  private final Lake lake;
  private final KafkaAccess kafka;
  private final RunListener listener;
  private final boolean follow;
  private final Map<String, Worker> workers = new LinkedHashMap<>();
  private final Set<String> renewed = new HashSet<>();
  private final Set<Advice> advised = ConcurrentHashMap.newKeySet();

  public Captures(
      Project project, Lake lake, KafkaAccess kafka, RunListener listener, boolean follow) {
    this.project = project;
    this.lake = lake;
    this.kafka = kafka;
    this.listener = listener;
    this.follow = follow;
    FormerSlots.report(project, lake, this::advise);
  }

  /** Several captures, and each attempt of one, can find the same thing to warn of. */
  private void advise(Advice advice) {
    if (advised.add(advice)) {
      listener.advise(advice);
    }
  }

  /**
   * Waits until Kafka has what each database had at the first call. When following, it does not
   * wait for a database that is away, and the capture goes on afterwards.
   *
   * @return the project with its tables' keys, or nothing when asked to stop first
   */
  public Optional<Project> catchUp(StopSignal stop) throws InterruptedException {
    project.sources().stream()
        .filter(source -> source.postgres() != null)
        .forEach(source -> workers.computeIfAbsent(source.name(), name -> start(source)));
    for (Worker worker : workers.values()) {
      while (!worker.settled) {
        requireAlive();
        if (stop.isRequested()) {
          return Optional.empty();
        }
        listener.progress("Capturing " + worker.source.name(), worker.read, 0);
        Thread.sleep(POLL_MILLIS);
      }
    }
    return Optional.of(project.withSources(this::withKey));
  }

  /**
   * Has the next {@link #catchUp} take a snapshot of each table whose records have left Kafka
   * unread, once in a run. That is stored before the job can commit past them.
   *
   * @return whether there is such a table
   */
  public boolean renewIncomplete(SchemaScan scan) {
    boolean any = false;
    for (Worker worker : List.copyOf(workers.values())) {
      String name = worker.source.name();
      if (!renewed.contains(name) && scan.missesRecordsOf(name)) {
        worker.closed = true;
        Uninterruptibles.joinUninterruptibly(worker, STOP_MAX);
        workers.remove(name);
        TableCapture.forgetPosition(project, worker.source, kafka.properties());
        renewed.add(name);
        any = true;
      }
    }
    return any;
  }

  private Source withKey(Source source) {
    Worker worker = workers.get(source.name());
    if (worker == null || source.keyed()) {
      return source;
    }
    List<String> known = worker.key;
    Source keyed =
        known.isEmpty()
            ? RecordedColumns.withDatabaseKey(lake, project.name(), source)
            : source.withKey(known);
    worker.planned = keyed.key();
    return keyed;
  }

  /** Throws if a capture has failed for good, or a table's key is not the planned one. */
  public void requireAsPlanned() {
    requireAlive();
    for (Worker worker : workers.values()) {
      if (!worker.source.keyed() && !worker.key.isEmpty() && !worker.key.equals(worker.planned)) {
        throw new PlanOutdated(
            PlanOutdated.Cause.SOURCE_KEY_CHANGED, worker.source.name(), worker.key);
      }
    }
  }

  private void requireAlive() {
    for (Worker worker : workers.values()) {
      RefineryException failure = worker.failure;
      if (failure != null) {
        throw failure;
      }
    }
  }

  private Worker start(Source source) {
    Worker worker = new Worker(source);
    worker.setDaemon(true);
    worker.setUncaughtExceptionHandler(
        (thread, failure) -> worker.failure = Failures.explain(failure));
    worker.start();
    return worker;
  }

  @Override
  public void close() {
    workers.values().forEach(worker -> worker.closed = true);
    workers.values().forEach(worker -> Uninterruptibles.joinUninterruptibly(worker, STOP_MAX));
  }

  private final class Worker extends Thread {
    private final Source source;
    private final Backoff backoff = new Backoff();

    /** Only the run's own thread uses this. */
    private List<String> planned = List.of();

    private volatile List<String> key = List.of();
    private volatile long read;
    private volatile boolean settled;
    private volatile boolean closed;
    private volatile @Nullable RefineryException failure;

    Worker(Source source) {
      super("capture " + source.name());
      this.source = source;
    }

    @Override
    public void run() {
      try {
        while (!closed && !attempt()) {
          while (!closed && !backoff.isOver()) {
            Thread.sleep(POLL_MILLIS);
          }
        }
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    /** Returns false if the next attempt may get further. */
    private boolean attempt() throws InterruptedException {
      try (TableCapture capture =
          TableCapture.open(
              project,
              source,
              kafka.properties(),
              listener::notice,
              Captures.this::advise,
              stored -> key = stored)) {
        while (!closed && !capture.isCaughtUp()) {
          poll(capture);
        }
        if (capture.records() > 0) {
          listener.notice(
              "Captured %s: %s".formatted(source.name(), Counts.of(capture.records(), "record")));
        }
        backoff.reset();
        settled = true;
        while (!closed && follow) {
          poll(capture);
        }
        return true;
      } catch (RuntimeException e) {
        if (!follow || !Failures.mayPass(e)) {
          throw e;
        }
        listener.failure("The capture of " + source.name() + " stopped", e);
        listener.on(backoff.failed("The capture of " + source.name(), e));
        settled = true;
        return false;
      }
    }

    private void poll(TableCapture capture) throws InterruptedException {
      capture.poll();
      key = capture.key();
      read = capture.recordsRead();
    }
  }
}
