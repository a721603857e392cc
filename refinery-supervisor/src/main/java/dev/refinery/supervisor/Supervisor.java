package dev.refinery.supervisor;

import com.google.common.base.Stopwatch;
import dev.refinery.consumers.PublishedTables;
import dev.refinery.ingest.Topics;
import dev.refinery.job.PhaseOneJob;
import dev.refinery.job.ingest.IngestProgress;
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
import dev.refinery.model.Source;
import dev.refinery.runtime.commit.UnfinishedCommit;
import dev.refinery.runtime.flow.Load;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Resume;
import dev.refinery.supervisor.control.ControlEndpoint;
import dev.refinery.supervisor.control.ControlRequest;
import dev.refinery.supervisor.control.PublishedSchema;
import dev.refinery.supervisor.control.RunRequest;
import dev.refinery.supervisor.destination.DestinationWorkers;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.supervisor.flink.LocalFlink;
import dev.refinery.supervisor.ingest.Captures;
import dev.refinery.supervisor.ingest.Landings;
import dev.refinery.supervisor.summary.LastRun;
import dev.refinery.supervisor.summary.RunSummary;
import dev.refinery.supervisor.summary.SummaryBuilder;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.ProjectWatch;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import dev.refinery.workspace.VersionViews;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The supervisor of one call of {@code run}, or of a deployment. It plans, runs the jobs, and plans
 * again whenever the plan is outdated. {@link #attempt} lists the steps, and {@link Recovery}
 * decides what follows a failure.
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
   * @param ownsProcess whether the run may change the JVM's settings
   */
  public record Options(
      boolean follow, boolean takeOver, boolean ownsProcess, RunRequest request) {}

  /** Phase 1 as one attempt has planned it. */
  private record PhaseOne(
      PhaseOneJob job, JobRunner runner, PublishedTables published, JobSite site) {}

  private final Project project;
  private final TableName log;
  private final RunListener listener;
  private final StopSignal stop;
  private final boolean follow;
  private final Services services;
  private final Landings landings;
  private final Captures captures;
  private final SummaryBuilder summary;
  private final ProjectPlanner planner;
  private final DestinationWorkers workers;
  private final ConsumerRunners consumers;
  private final ControlEndpoint control;
  private final Recovery recovery;
  private final LastRun lastRun;
  private final ProjectWatch watch;

  /** It is spent once a commit is made. */
  private RunRequest asked;

  /** The one that the present attempt has taken up. */
  private Optional<ControlRequest> request = Optional.empty();

  private Supervisor(
      Workspace workspace,
      RunListener listener,
      StopSignal stop,
      Options options,
      Services services,
      Landings landings,
      Captures captures,
      DestinationWorkers workers)
      throws IOException {
    project = workspace.project();
    lastRun = new LastRun(workspace);
    watch = new ProjectWatch(project);
    this.listener = listener;
    this.stop = stop;
    this.services = services;
    this.landings = landings;
    this.captures = captures;
    this.workers = workers;
    log = TableName.commits(project.name());
    follow = options.follow();
    asked = options.request();
    summary = new SummaryBuilder(project, services.lake());
    planner = new ProjectPlanner(services.functions(), services.lake());
    consumers = new ConsumerRunners(services, workers, listener, follow);
    control = services.control(log, listener);
    recovery =
        new Recovery(
            services,
            control,
            listener,
            stop,
            follow,
            summary.lastCommit().map(Commit::id).orElse(0L));
  }

  /** Runs the jobs in this process, unless they are deployed. */
  public static RunSummary execute(
      Workspace workspace, RunListener listener, StopSignal stop, Options options)
      throws Exception {
    if (!options.takeOver() && !workspace.profile().catalog().isEmpty()) {
      try (Lake lake = workspace.openLake()) {
        if (ControlChannel.of(lake, TableName.commits(workspace.project().name())).deployed()) {
          return new RemoteRun(workspace, lake, listener, stop).execute(options);
        }
      }
    }
    return execute(
        workspace,
        listener,
        stop,
        options,
        (functions, lake) -> new LocalFlink(workspace, functions, options.follow()));
  }

  /** Supervises a deployment, until it is asked to stop or the cluster is spent. */
  public static void supervise(
      Workspace workspace, RunListener listener, StopSignal stop, Cluster.Opener cluster)
      throws Exception {
    execute(workspace, listener, stop, new Options(true, true, false, RunRequest.NONE), cluster);
  }

  private static RunSummary execute(
      Workspace workspace,
      RunListener listener,
      StopSignal stop,
      Options options,
      Cluster.Opener cluster)
      throws Exception {
    Project project = workspace.project();
    try (Services services =
            Services.open(workspace, options.ownsProcess(), options.follow(), cluster);
        Landings landings =
            new Landings(project, services.lake(), services.kafka(), listener, options.follow());
        Captures captures =
            new Captures(project, services.lake(), services.kafka(), listener, options.follow());
        DestinationWorkers workers = new DestinationWorkers(listener, services.kafka())) {
      return new Supervisor(
              workspace, listener, stop, options, services, landings, captures, workers)
          .loop();
    }
  }

  private RunSummary loop() throws Exception {
    if (follow) {
      Addresses.announce(project, services, listener);
    }
    seekLackingSchemas();
    boolean upToDate = false;
    while (!upToDate && !stop.isRequested() && !services.cluster().isSpent()) {
      try {
        upToDate = attempt();
      } catch (RuntimeException failure) {
        recover(failure);
      }
    }
    return finish(upToDate);
  }

  /**
   * Takes the project from its inputs to its destinations, with one plan. Returns whether
   * everything is up to date; when following, it returns only to stop or to start again.
   */
  private boolean attempt() throws Exception {
    takeRequest();
    Project keyed = fillTopics().orElse(null);
    if (keyed == null) {
      return false;
    }
    SchemaScan scan = scan(keyed).orElse(null);
    if (scan == null) {
      return false;
    }
    PhaseOne phaseOne = plan(keyed, scan);
    try {
      start(phaseOne, scan);
      Optional<Commit> reached = catchUp(phaseOne.runner(), scan);
      return reached.isPresent() && serve(phaseOne, reached.get());
    } finally {
      phaseOne.runner().stop();
    }
  }

  /** A deployed project is asked through its control channel. */
  private void takeRequest() {
    if (services.deployed()) {
      request = control.request();
      asked = request.map(ControlRequest::orders).orElse(RunRequest.NONE);
      seekLackingSchemas();
    }
  }

  /**
   * Brings new files and databases' changes into Kafka. A deployed project's files are elsewhere.
   *
   * @return the project with its databases' keys, or nothing when asked to stop first
   */
  private Optional<Project> fillTopics() throws InterruptedException {
    services.requireOwnership();
    Topics.ensure(services.kafka().properties(), project);
    if (!services.deployed()) {
      landings.landNew();
    }
    return captures.catchUp(stop);
  }

  /** Finds the sources' columns. Returns nothing if a database's table must be captured again. */
  private Optional<SchemaScan> scan(Project keyed) {
    listener.activity("Reading new records for their types");
    boolean thorough = recovery.doubtsStored() || asked.acceptGaps();
    SchemaScan scan =
        SchemaScan.of(
            keyed, services.lake(), services.kafka(), thorough, asked.acceptGaps(), listener);
    if (captures.renewIncomplete(scan)) {
      return Optional.empty();
    }
    scan.gaps().forEach(gap -> listener.notice("Going on past a gap in " + gap.describe() + "."));
    scan.advice().forEach(listener::advise);
    scan.news().forEach(listener::notice);
    return Optional.of(scan);
  }

  /** Plans every job for those columns, and decides where phase 1 resumes. */
  private PhaseOne plan(Project keyed, SchemaScan scan) throws Exception {
    Lake lake = services.lake();
    planner.takeInFields(asked.tables());
    ProjectGraph plans = planner.plan(keyed, scan.columns(), scan.traits());
    summary.planned(scan, plans);

    consumers.adopt(plans.consumers());
    VersionViews.dropRemoved(lake, project, listener);
    listSchemaChanges();

    JobSite site = services.site("main", follow);
    PublishedTables published = PublishedTables.ofPhaseOne(project, plans.phaseOne().keys());
    PhaseOneJob prepared =
        PhaseOneJob.prepare(
            plans.phaseOne(), site, scan, plans.readers(), published.tables(), asked.rebuild());
    UnfinishedCommit.finishBefore(prepared.job(), lake);
    PhaseOneJob job = recovery.doubtsStored() ? prepared : prepared.reconciling(lake);
    JobRunner runner =
        new JobRunner(PHASE_ONE, job.job(), plans.phaseOne().graph(), lake, listener);
    if (services.deployed() && !(job.job().resume() instanceof Resume.FromCheckpoint)) {
      ControlChannel.post(lake, log, PublishedSchema.KIND, PublishedSchema.CHANGING);
    }
    return new PhaseOne(job, runner, published, site);
  }

  /** Submits phase 1 to Flink, unless it would have nothing to read. */
  private void start(PhaseOne phaseOne, SchemaScan scan) throws Exception {
    JobRunner runner = phaseOne.runner();
    if (!follow && covering(runner, scan).isPresent()) {
      runner.tidy();
      return;
    }
    PhaseOneJob job = phaseOne.job();
    runner.start(services.cluster(), env -> job.build(env, services.lake(), services.kafka()));
    phaseOne.job().advice().forEach(listener::advise);
  }

  /** Returns the commit that covers the scan, or nothing when asked to stop first. */
  private Optional<Commit> catchUp(JobRunner runner, SchemaScan scan) throws InterruptedException {
    long records = scan.end().records() - scan.start().records();
    while (!stop.isRequested()) {
      Optional<Commit> reached = covering(runner, scan);
      if (reached.isPresent()) {
        return reached;
      }
      services.requireBrokerAlive();
      Map<String, Long> accumulators = runner.accumulators();
      long read = Math.min(records, IngestProgress.read(accumulators));
      long loaded = accumulators.getOrDefault(Load.DONE, 0L);
      listener.progress(
          PHASE_ONE,
          read + loaded,
          ProgressListener.share(
              read + loaded, records + accumulators.getOrDefault(Load.ROWS, 0L)));
      if (runner.isLoading()
          || IngestProgress.isAtGoal(
              accumulators, project.sources().size(), services.cluster().parallelism())) {
        runner.commitSoon();
      }
      Thread.sleep(POLL_MILLIS);
    }
    runner.commitNow();
    return Optional.empty();
  }

  private Optional<Commit> covering(JobRunner runner, SchemaScan scan) {
    Optional<Commit> last = runner.pollAndReplaceViews();
    last.ifPresent(services::showProgress);
    return last.filter(commit -> commit.offsets().covers(scan.end()));
  }

  /** Runs the consumers and the destinations. Returns whether they are up to date. */
  private boolean serve(PhaseOne phaseOne, Commit reached)
      throws IOException, InterruptedException {
    JobRunner runner = phaseOne.runner();

    arrivedAt(reached);
    if (!follow) {
      runner.stop();
    }
    workers.serve(phaseOne.published(), log, reached.epoch(), phaseOne.site());
    if (follow) {
      follow(runner, reached);
      return false;
    }
    Optional<Commit> last = runner.pollAndReplaceViews();
    return last.isPresent() && consumers.deliver(last.get(), stop);
  }

  /** Returns when asked to stop, or when a record or a request needs a new plan. */
  private void follow(JobRunner runner, Commit first) throws InterruptedException {
    recordFailures(List.of());
    summary.waitingInFull().forEach(listener::notice);
    listener.notice(
        services.deployed()
            ? "Following new records."
            : "Following new files and records. Ctrl-C stops.");
    Commit shown = first;
    Stopwatch sinceLook = Stopwatch.createStarted();
    while (!stop.isRequested()) {
      runner.requireAlive();
      services.requireBrokerAlive();
      // A commit that is not of this plan ends the job, which then says why.
      Commit last = runner.pollAndReplaceViews().orElse(shown);
      services.showProgress(last);
      consumers.step(last);
      if (!services.deployed()) {
        landings.landNewNowAndThen();
      }
      captures.requireAsPlanned();
      summary.describe(shown, last).ifPresent(listener::notice);
      shown = last;
      recovery.movedTo(last);
      if (sinceLook.elapsed().compareTo(OUTGROWN_INTERVAL) >= 0) {
        Optional<String> outgrown = IngestProgress.outgrown(runner.accumulators());
        if (outgrown.isPresent()) {
          listener.notice("Planning again: " + outgrown.get() + ".");
          return;
        }
        noteEdits();
        sinceLook.reset().start();
      }
      if (control.request().filter(ControlRequest::needsNewAttempt).isPresent()) {
        return;
      }
      control.attend(last, summary.waiting(), workers);
      Thread.sleep(4 * POLL_MILLIS);
    }
    runner.commitNow();
  }

  private void noteEdits() {
    List<String> edited = services.deployed() ? List.of() : watch.changed();
    if (!edited.isEmpty()) {
      listener.notice(
          String.join(", ", edited)
              + " changed. This run goes on with the project as it was: start it again to apply"
              + " that.");
    }
  }

  /** Returns when the next attempt is due, and throws if there is to be none. */
  private void recover(RuntimeException failure) throws InterruptedException {
    listener.failure("The job stopped", failure);
    consumers.stop().forEach(summary::problem);
    if (!recovery.mends(failure)) {
      landings.close();
      if (Failures.explain(failure).exitStatus() == 1) {
        recordFailures(List.of(Failures.message(failure)));
      }
      recovery.sitOut(failure, request);
    }
  }

  private RunSummary finish(boolean upToDate) throws InterruptedException {
    if (follow && stop.isRequested()) {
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
    return services.deployed() ? RunSummary.NONE : summary.finish();
  }

  /** A deployed job reports on its control channel. */
  private void recordFailures(List<String> failures) {
    if (!services.deployed()) {
      lastRun.record(failures);
    }
  }

  private void seekLackingSchemas() {
    for (Source source : project.sources()) {
      if (asked.rebuild().contains(source.name())) {
        SchemaCorrections.seek(
                services.lake(),
                project.name(),
                source,
                services.kafka().registry(),
                listener::advise)
            .ifPresent(listener::notice);
      }
    }
  }

  private void arrivedAt(Commit commit) throws IOException {
    asked = RunRequest.NONE;
    request.ifPresent(control::carriedOut);
    listSchemaChanges();
    recovery.reached(commit);
    if (services.deployed()) {
      PublishedSchema schema =
          new PublishedSchema(PublishedSchema.digestOf(project), commit.fingerprint());
      ControlChannel.post(services.lake(), log, PublishedSchema.KIND, schema);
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
}
