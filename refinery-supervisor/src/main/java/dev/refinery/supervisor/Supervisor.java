package dev.refinery.supervisor;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import dev.refinery.consumers.PublishedTables;
import dev.refinery.ingest.Topics;
import dev.refinery.job.PhaseOneJob;
import dev.refinery.job.ingest.IngestProgress;
import dev.refinery.job.kafka.Gap;
import dev.refinery.job.raw.SchemaCorrections;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.lake.log.SchemaChanges;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Resume;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.supervisor.flink.LocalFlink;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.Terminal;
import dev.refinery.workspace.VersionViews;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The supervisor of one call of {@code run}, or of a deployment. It plans, runs the jobs, and plans
 * again whenever the plan is outdated.
 */
public final class Supervisor {
  /** The name of the job, on a cluster too. */
  public static final String PHASE_ONE = "Phase 1";

  static final long POLL_MILLIS = 50;
  private static final Duration OUTGROWN_INTERVAL = Duration.ofSeconds(1);

  /**
   * What the call asked for.
   *
   * @param takeOver whether to run the jobs here even though the project is deployed
   */
  public record Options(boolean follow, boolean takeOver, RunRequest orders) {}

  private final Project project;
  private final TableName log;
  private final Terminal terminal;
  private final boolean follow;
  private final Services services;
  private final Landings landings;
  private final Captures captures;
  private final Summary summary;
  private final ProjectPlanner planner;
  private final DestinationWorkers workers;
  private final ConsumerRunners consumers;
  private final ControlEndpoint control;
  private final Recovery recovery;
  private final LastRun lastRun;

  /** They are spent once a commit is made. */
  private RunRequest orders;

  /** The one that the present attempt has taken up. */
  private Optional<ControlRequest> request = Optional.empty();

  private Supervisor(
      Workspace workspace,
      Terminal terminal,
      Options options,
      Services services,
      Landings landings,
      Captures captures,
      DestinationWorkers workers) {
    project = workspace.project();
    lastRun = new LastRun(workspace);
    this.terminal = terminal;
    this.services = services;
    this.landings = landings;
    this.captures = captures;
    this.workers = workers;
    log = TableName.commits(project.name());
    follow = options.follow();
    orders = options.orders();
    summary = new Summary(project, services.lake());
    planner = new ProjectPlanner(services.functions(), services.lake());
    consumers = new ConsumerRunners(services, workers, terminal, follow);
    control = new ControlEndpoint(services, log, terminal);
    recovery =
        new Recovery(
            services, control, terminal, follow, summary.lastCommit().map(Commit::id).orElse(0L));
  }

  /** Runs the jobs in this process, unless they are deployed. Returns the exit status. */
  public static int execute(Workspace workspace, Terminal terminal, Options options)
      throws Exception {
    if (!options.takeOver() && !workspace.profile().catalog().isEmpty()) {
      try (Lake lake = workspace.openLake()) {
        if (ControlChannel.of(lake, TableName.commits(workspace.project().name())).deployed()) {
          return new RemoteRun(workspace, lake, terminal).execute(options);
        }
      }
    }
    return execute(
        workspace, terminal, options, (functions, lake) -> new LocalFlink(workspace, functions));
  }

  /** Supervises a deployment, until it is asked to stop or the cluster is spent. */
  public static void supervise(Workspace workspace, Terminal terminal, Cluster.Opener cluster)
      throws Exception {
    execute(workspace, terminal, new Options(true, true, RunRequest.NONE), cluster);
  }

  private static int execute(
      Workspace workspace, Terminal terminal, Options options, Cluster.Opener cluster)
      throws Exception {
    Project project = workspace.project();
    try (Services services = Services.open(workspace, terminal, options.follow(), cluster);
        Landings landings =
            new Landings(project, services.lake(), services.kafka(), terminal, options.follow());
        Captures captures =
            new Captures(project, services.lake(), services.kafka(), terminal, options.follow());
        DestinationWorkers workers = new DestinationWorkers(terminal, services.kafka())) {
      return new Supervisor(workspace, terminal, options, services, landings, captures, workers)
          .loop();
    }
  }

  private int loop() throws Exception {
    boolean upToDate = false;
    if (follow) {
      Addresses.print(project, services, terminal.out());
    }
    seekLackingSchemas();
    while (!upToDate && !terminal.stopRequested() && !services.cluster().isSpent()) {
      try {
        upToDate = attempt();
      } catch (RuntimeException failure) {
        terminal.log("The job stopped", failure);
        consumers.stop().forEach(summary::problem);
        if (!recovery.mends(failure)) {
          landings.close();
          if (Failures.explain(failure).exitStatus() == 1) {
            recordFailures(List.of(Failures.message(failure)));
          }
          recovery.sitOut(failure, request);
        }
      }
    }
    if (follow && terminal.stopRequested()) {
      consumers.commitNow();
    }
    List<String> failures = consumers.stop();
    failures.forEach(summary::problem);
    if (upToDate || !failures.isEmpty()) {
      recordFailures(failures);
    }
    landings.refusals().forEach(summary::problem);
    if (!upToDate && !follow) {
      summary.problem("Stopped before the tables were up to date. Run again to go on.");
    }
    return services.deployed() ? 0 : summary.print(terminal);
  }

  /** A deployed job reports at its desk. */
  private void recordFailures(List<String> failures) {
    if (!services.deployed()) {
      lastRun.record(failures, terminal);
    }
  }

  private void seekLackingSchemas() {
    for (Source source : project.sources()) {
      if (orders.rebuild().contains(source.name())) {
        SchemaCorrections.seek(services.lake(), project.name(), source, services.kafka().registry())
            .ifPresent(terminal::say);
      }
    }
  }

  /** A deployed project's files are elsewhere, and its orders come with requests. */
  private void takeInNews() {
    if (services.deployed()) {
      request = control.request();
      orders = request.map(ControlRequest::orders).orElse(RunRequest.NONE);
      seekLackingSchemas();
    }
    services.requireOwnership();
    Topics.ensure(services.kafka().properties(), project);
    if (!services.deployed()) {
      landings.landNew();
    }
  }

  /**
   * Returns whether everything is up to date; when following, it returns only to stop or to start
   * again.
   */
  private boolean attempt() throws Exception {
    Lake lake = services.lake();
    takeInNews();
    Project keyed = captures.catchUp().orElse(null);
    if (keyed == null) {
      return false;
    }
    terminal.progress("Reading new records for their types");
    boolean thorough = recovery.doubtsColumns() || orders.acceptGaps();
    SchemaScan scan = SchemaScan.of(keyed, lake, services.kafka(), thorough, terminal);
    requireNoGaps(scan);
    if (captures.renewIncomplete(scan)) {
      return false;
    }
    scan.gaps().forEach(gap -> terminal.say("Going on past a gap in " + gap.describe() + "."));
    scan.news().forEach(terminal::say);
    ProjectPlanner.Plans plans = planner.plan(keyed, scan.columns(), scan.traits());
    summary.planned(scan, plans);
    consumers.adopt(plans.consumers());
    VersionViews.dropRemoved(lake, project, terminal);
    listSchemaChanges();
    JobSite site = services.site("main", follow);
    PublishedTables publication = PublishedTables.ofPhaseOne(project, plans.phaseOne().keys());
    PhaseOneJob main =
        PhaseOneJob.prepare(
            plans.phaseOne(), site, scan, plans.readers(), publication.tables(), orders.rebuild());
    JobRunner job =
        new JobRunner(
            PHASE_ONE, main.job(), VersionViews.of(lake, plans.phaseOne()), lake, terminal);
    if (services.deployed() && main.job().resume() instanceof Resume.StartOver) {
      ControlChannel.post(lake, log, PublishedSchema.NOTICE, PublishedSchema.CHANGING);
    }
    try {
      Commit reached = catchUp(job, main, scan).orElse(null);
      if (reached == null) {
        return false;
      }
      boolean commitsByItself = !recovery.commitsOnlyAtEnd();
      arrivedAt(reached);
      if (!follow) {
        job.stop();
      }
      workers.serve(publication, log, reached.epoch(), site);
      if (follow) {
        if (commitsByItself) {
          follow(job, reached);
        }
        return false;
      }
      return consumers.deliver(job.pollAndReplaceViews().orElseThrow());
    } finally {
      job.stop();
    }
  }

  private void arrivedAt(Commit commit) throws IOException {
    orders = RunRequest.NONE;
    request.ifPresent(control::carriedOut);
    listSchemaChanges();
    recovery.reached(commit);
    if (services.deployed()) {
      PublishedSchema shape =
          new PublishedSchema(PublishedSchema.digestOf(project), commit.fingerprint());
      ControlChannel.post(services.lake(), log, PublishedSchema.NOTICE, shape);
    }
  }

  private void listSchemaChanges() {
    new SchemaChanges(services.lake(), project.name())
        .update(
            Stream.concat(
                    project.sources().stream().flatMap(source -> source.tableNames().stream()),
                    project.tables().stream().map(DerivedTable::name))
                .map(table -> TableName.phaseOne(project.name(), table))
                .toList());
  }

  /** The option covers the gaps that the operator was told of, not those that open later. */
  private void requireNoGaps(SchemaScan scan) {
    if (!scan.gaps().isEmpty() && !orders.acceptGaps()) {
      throw RefineryException.failed(
          scan.gaps().stream().map(Gap::describe).collect(joining(".\n"))
              + ".\nTo go on without those records, and list the gap in "
              + TableName.gaps(project.name())
              + ": refinery run --accept-gaps");
    }
  }

  /** Returns the commit that covers the survey, or nothing when asked to stop first. */
  private Optional<Commit> catchUp(JobRunner job, PhaseOneJob main, SchemaScan scan)
      throws Exception {
    Predicate<Commit> covers = commit -> commit.offsets().covers(scan.end());
    if (follow || job.pollAndReplaceViews().filter(covers).isEmpty()) {
      job.start(
          services.cluster(),
          env -> {
            if (recovery.commitsOnlyAtEnd()) {
              env.enableCheckpointing(Duration.ofDays(365).toMillis());
            }
            return main.build(env, services.kafka());
          });
      main.remarks().forEach(terminal::say);
    } else {
      job.tidy();
    }
    long records = scan.end().records() - scan.start().records();
    while (!terminal.stopRequested()) {
      Optional<Commit> reached = job.pollAndReplaceViews().filter(covers);
      if (reached.isPresent()) {
        return reached;
      }
      services.requireBrokerAlive();
      Map<String, Long> accumulators = job.accumulators();
      long read = Math.min(records, IngestProgress.read(accumulators));
      terminal.progress(PHASE_ONE, read, ProgressListener.share(read, records));
      if (IngestProgress.hasRead(accumulators, scan.end())) {
        job.commitSoon();
      }
      Thread.sleep(POLL_MILLIS);
    }
    job.commitNow();
    return Optional.empty();
  }

  /** Returns when asked to stop, or when a record or a request needs a new plan. */
  private void follow(JobRunner job, Commit first) throws InterruptedException {
    recordFailures(List.of());
    summary.waitingInFull().forEach(terminal::say);
    terminal.say(
        services.deployed()
            ? "Following new records."
            : "Following new files and records. Ctrl-C stops.");
    Commit shown = first;
    Stopwatch sinceLook = Stopwatch.createStarted();
    while (!terminal.stopRequested()) {
      job.requireAlive();
      services.requireBrokerAlive();
      Commit last = job.pollAndReplaceViews().orElseThrow();
      consumers.step(last);
      if (!services.deployed()) {
        landings.landNewNowAndThen();
      }
      captures.requireAsPlanned();
      summary.describe(shown, last).ifPresent(terminal::say);
      shown = last;
      recovery.movedTo(last);
      if (sinceLook.elapsed().compareTo(OUTGROWN_INTERVAL) >= 0) {
        Optional<String> outgrown = IngestProgress.outgrown(job.accumulators());
        if (outgrown.isPresent()) {
          terminal.say("Planning again: " + outgrown.get() + ".");
          return;
        }
        sinceLook.reset().start();
      }
      if (control.request().filter(asked -> !asked.orders().equals(RunRequest.NONE)).isPresent()) {
        return;
      }
      control.attend(last, summary.waiting(), workers);
      Thread.sleep(4 * POLL_MILLIS);
    }
    job.commitNow();
  }
}
