package dev.refinery.cli.status;

import com.google.common.collect.Comparators;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.model.Consumer;
import dev.refinery.model.Project;
import dev.refinery.runtime.follow.Pace;
import dev.refinery.supervisor.summary.LastRun;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.KafkaSession;
import dev.refinery.workspace.Leftover;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers a project's status from its catalog, its topics and its files. It starts no job. */
public final class Inspection {
  private static final Logger LOG = LoggerFactory.getLogger(Inspection.class);

  private Inspection() {}

  /** What cannot be reached is a problem in the result, and no exception. */
  public static Status of(Workspace workspace, Thresholds limits, UnaryOperator<String> hideSecrets)
      throws IOException, InterruptedException {
    Quoter quoter = new Quoter(hideSecrets);
    if (workspace.profile().catalog().isEmpty()) {
      try (Lake lake = workspace.openLakeOrNone()) {
        return inspect(workspace, lake.frozen(), limits, quoter);
      }
    }
    CompletableFuture<Lake> opening = CompletableFuture.supplyAsync(() -> openAndRead(workspace));
    try (Lake lake = opening.get(limits.timeout().toMillis(), TimeUnit.MILLISECONDS)) {
      return inspect(workspace, lake.frozen(), limits, quoter);
    } catch (TimeoutException e) {
      closeWhenOpen(opening);
      return withoutCatalog(
          workspace,
          "it did not answer in time. Check that it and its storage are running, and the profile's"
              + " catalog settings.",
          limits,
          quoter);
    } catch (ExecutionException e) {
      LOG.warn("The catalog failed", e);
      return withoutCatalog(workspace, Failures.message(e), limits, quoter);
    }
  }

  /** A catalog may answer while its storage does not. */
  private static Lake openAndRead(Workspace workspace) {
    Lake lake = workspace.openLake();
    try {
      CommitLog.last(lake, TableName.commits(workspace.project().name()));
      return lake;
    } catch (RuntimeException e) {
      lake.close();
      throw e;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its failure has been reported as a timeout.
  private static void closeWhenOpen(CompletableFuture<Lake> opening) {
    opening.thenAccept(Lake::close);
  }

  private static Status withoutCatalog(
      Workspace workspace, String reason, Thresholds limits, Quoter quoter) {
    Health health = new Health(workspace.project(), limits, Instant.now(), quoter);
    health.add(Status.Problem.Kind.UNREACHABLE, "catalog", "Cannot read the catalog: " + reason);
    try (KafkaSession kafka = new KafkaSession(workspace)) {
      Backlogs.of(workspace, kafka, Offsets.NONE, limits.timeout()).failures().forEach(health::add);
    }
    return health.status(workspace.profileName(), List.of(), List.of(), List.of(), List.of());
  }

  private static Status inspect(Workspace workspace, Lake lake, Thresholds limits, Quoter quoter)
      throws IOException {
    String name = workspace.project().name();
    // A frozen table is as it was at the first look, and no consumer may seem ahead of phase 1.
    workspace.project().consumers().forEach(it -> lake.find(TableName.commits(name, it.name())));
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    RecentCommits commits =
        new RecentCommits(lake, TableName.commits(name), now.minus(limits.window()));
    Project project = RecordedColumns.withDatabaseKeys(lake, workspace.project());
    SqlUses uses = new SqlUses(project);
    Backlogs backlogs;
    try (KafkaSession kafka = new KafkaSession(workspace)) {
      CompletableFuture<Backlogs> asking =
          CompletableFuture.supplyAsync(
              () -> Backlogs.of(workspace, kafka, commits.offsets(), limits.timeout()));
      try {
        if (commits.last().isPresent()) {
          uses.plan(lake);
        }
      } finally {
        // The session must not be closed while the other thread may yet start a broker.
        backlogs = asking.join();
      }
      backlogs.addLostDeletes(workspace, kafka, lake, commits.offsets());
    }
    backlogs.addFiles(project, lake);

    TableReports reports = new TableReports(project, lake, uses, quoter);
    List<Status.Table> tables = new ArrayList<>(reports.ofPhase1(commits, backlogs, now));
    List<Status.Job> jobs = new ArrayList<>();
    jobs.add(phaseOne(lake, name, commits, quoter));
    for (Consumer consumer : project.consumers()) {
      TableName log = TableName.commits(name, consumer.name());
      Optional<Commit> own = CommitLog.last(lake, log);
      tables.addAll(reports.ofConsumer(consumer, own, commits.last()));
      jobs.add(consumer(consumer, ControlChannel.of(lake, log), own, commits, now, quoter));
    }

    Health health = new Health(project, limits, now, quoter);
    backlogs.failures().forEach(health::add);
    if (!jobs.get(0).deployed()) {
      for (String failure : new LastRun(workspace).failures()) {
        health.add(Status.Problem.Kind.FAILING, "run", "The last run failed. " + failure);
      }
    }
    jobs.forEach(job -> health.check(job, tables));
    tables.forEach(health::check);
    return health.status(
        workspace.profileName(),
        jobs,
        tables,
        commits.volumes(project.sources()),
        Leftover.in(project, lake));
  }

  private static Status.Job phaseOne(
      Lake lake, String project, RecentCommits commits, Quoter quoter) {
    ControlChannel channel = ControlChannel.of(lake, TableName.commits(project));
    return new Status.Job(
        Status.PHASE_ONE,
        channel.deployed(),
        commits.last().map(Commit::id).orElse(null),
        commits.last().map(Commit::committedAt).orElse(null),
        null,
        null,
        null,
        failures(channel, quoter),
        List.of());
  }

  private static Status.Job consumer(
      Consumer consumer,
      ControlChannel channel,
      Optional<Commit> own,
      RecentCommits commits,
      Instant now,
      Quoter quoter) {
    Optional<Commit> missed = own.flatMap(commits::firstMissedBy);
    long behind =
        missed.map(first -> commits.last().orElseThrow().id() - first.id() + 1).orElse(0L);
    Instant due =
        own.map(last -> new Pace(consumer.every(), last.committedAt()).after(last.committedAt()))
            .orElse(Instant.MIN);
    return new Status.Job(
        consumer.name(),
        channel.deployed(),
        own.map(Commit::id).orElse(null),
        own.map(Commit::committedAt).orElse(null),
        own.isPresent() ? behind : null,
        missed
            .map(first -> Comparators.max(first.committedAt(), due))
            .filter(since -> !due.isAfter(now))
            .orElse(null),
        due.isAfter(now) ? due : null,
        failures(channel, quoter),
        // Their settings can hold secrets.
        consumer.destinations().stream()
            .map(to -> to.getClass().getSimpleName().toLowerCase(Locale.ROOT))
            .toList());
  }

  private static List<String> failures(ControlChannel channel, Quoter quoter) {
    return channel.problems().stream().map(quoter::line).toList();
  }
}
