package dev.refinery.cli.run;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.refinery.cli.Counts;
import dev.refinery.cli.Failures;
import dev.refinery.cli.ProjectPlanner;
import dev.refinery.cli.Terminal;
import dev.refinery.cli.VersionViews;
import dev.refinery.cli.Workspace;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.consumers.deliver.Publication;
import dev.refinery.ingest.Topics;
import dev.refinery.job.IntakeProgress;
import dev.refinery.job.MainJob;
import dev.refinery.job.SchemaCorrections;
import dev.refinery.job.Survey;
import dev.refinery.job.kafka.Gap;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.SchemaChanges;
import dev.refinery.lake.TableName;
import dev.refinery.lake.commit.JobSite;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call of {@code run}. It plans, runs the jobs, and plans again whenever the plan is outdated.
 */
public final class Run {
  private static final Logger LOG = LoggerFactory.getLogger(Run.class);
  static final int SAME_REPLANS_MAX = 3;
  static final long POLL_MILLIS = 50;
  private static final Duration OUTGROWN_INTERVAL = Duration.ofSeconds(1);

  /**
   * What the call asked for.
   *
   * @param rebuild the sources to derive again from the raw layer
   */
  public record Options(boolean follow, boolean acceptGaps, Set<String> rebuild) {}

  private final Project project;
  private final Terminal terminal;
  private final Options options;
  private final Services services;
  private final Landings landings;
  private final Captures captures;
  private final Summary summary;
  private final ProjectPlanner planner;
  private final Couriers couriers;
  private final ConsumerRunners consumers;
  private final Backoff backoff = new Backoff();
  private final Multiset<String> replans = HashMultiset.create();

  /** The options that concern the first commit, such as a rebuild, are spent once it is made. */
  private boolean committed;

  /** After a bad cut, the next commit waits until all that Kafka holds has been read. */
  private boolean commitOnlyAtEnd;

  private long lastCommit;

  private Run(
      Project project,
      Terminal terminal,
      Options options,
      Services services,
      Landings landings,
      Captures captures,
      Couriers couriers) {
    this.project = project;
    this.terminal = terminal;
    this.options = options;
    this.services = services;
    this.landings = landings;
    this.captures = captures;
    this.couriers = couriers;
    summary = new Summary(project, services.lake());
    planner = new ProjectPlanner(services.functions(), services.lake());
    consumers = new ConsumerRunners(services, couriers, terminal, options.follow());
  }

  /** Returns the exit status. */
  public static int execute(Workspace workspace, Terminal terminal, Options options)
      throws Exception {
    Project project = workspace.project();
    try (Services services = Services.open(workspace, terminal, options.follow());
        Landings landings =
            new Landings(project, services.lake(), services.kafka(), terminal, options.follow());
        Captures captures =
            new Captures(project, services.lake(), services.kafka(), terminal, options.follow());
        Couriers couriers = new Couriers(terminal, services.kafka())) {
      return new Run(project, terminal, options, services, landings, captures, couriers)
          .supervise();
    }
  }

  private int supervise() throws Exception {
    boolean upToDate = false;
    announceRegistry();
    announceBroker();
    seekLackingSchemas();
    while (!upToDate && !terminal.stopRequested()) {
      try {
        upToDate = attempt();
      } catch (RuntimeException failure) {
        LOG.warn("The job stopped", failure);
        consumers.stop().forEach(summary::problem);
        recover(failure);
      }
    }
    consumers.stop().forEach(summary::problem);
    landings.refusals().forEach(summary::problem);
    if (!upToDate && !options.follow()) {
      summary.problem("Stopped before the tables were up to date. Run again to go on.");
    }
    return summary.print(terminal);
  }

  private void seekLackingSchemas() {
    for (Source source : project.sources()) {
      if (options.rebuild().contains(source.name())) {
        SchemaCorrections.seek(services.lake(), project.name(), source, services.kafka().registry())
            .ifPresent(terminal::say);
      }
    }
  }

  private void announceRegistry() {
    if (options.follow()) {
      services
          .embeddedRegistry()
          .ifPresent(url -> terminal.out().println("The schema registry is at " + url));
      terminal.out().flush();
    }
  }

  private void announceBroker() {
    Optional<String> broker = services.embeddedBroker();
    if (options.follow() && broker.isPresent()) {
      // Whoever reads the address may produce at once.
      Topics.ensure(services.kafka().properties(), project);
      terminal.out().println("Kafka is at " + broker.get());
      project
          .sources()
          .forEach(
              source ->
                  terminal
                      .out()
                      .println("  " + source.name() + " reads the topic " + source.topic()));
      project
          .published()
          .forEach(topic -> terminal.out().println("  The topic " + topic + " is published"));
      terminal.out().flush();
    }
  }

  /** Returns when another attempt is worth making. */
  private void recover(RuntimeException failure) throws InterruptedException {
    Optional<PlanOutdated> outdated = Failures.find(failure, PlanOutdated.class);
    if (outdated.isPresent()) {
      // The same reason at the same commit means that planning again has not helped.
      String reason = outdated.get().getMessage() + " at commit " + lastCommit;
      replans.retainAll(Set.of(reason));
      replans.add(reason);
      if (replans.size() > SAME_REPLANS_MAX) {
        throw RefineryException.failed("The job cannot get past this: " + reason + ".", failure);
      }
      terminal.say("Planning again: " + outdated.get().getMessage() + ".");
    } else if (!commitOnlyAtEnd
        && Failures.find(failure, RefineryException.class)
            .filter(RefineryException::isBadCut)
            .isPresent()) {
      commitOnlyAtEnd = true;
    } else if (options.follow() && Failures.mayPass(failure)) {
      landings.close();
      terminal.say(backoff.failed("Phase 1", failure));
      while (!backoff.isOver() && !terminal.stopRequested()) {
        Thread.sleep(POLL_MILLIS);
      }
    } else {
      throw failure;
    }
  }

  /**
   * Returns whether everything is up to date; when following, it returns only to stop or to start
   * again.
   */
  private boolean attempt() throws Exception {
    Lake lake = services.lake();
    KafkaAccess kafka = services.kafka();
    services.requireOwnership();
    Topics.ensure(kafka.properties(), project);
    landings.landNew();
    Project keyed = captures.catchUp().orElse(null);
    if (keyed == null) {
      return false;
    }
    terminal.progress("Reading new records for their types");
    Survey survey = Survey.of(keyed, lake, kafka, replans.size() > 1, terminal);
    requireNoGaps(survey);
    if (captures.renewIncomplete(survey)) {
      return false;
    }
    survey.gaps().forEach(gap -> terminal.say("Going on past a gap in " + gap.describe() + "."));
    survey.news().forEach(terminal::say);
    ProjectPlanner.Plans plans = planner.plan(keyed, survey.columns(), survey.withRows());
    summary.planned(survey, plans.pure(), plans.consumers());
    consumers.adopt(plans.consumers());
    VersionViews.dropRemoved(lake, project, terminal);
    listSchemaChanges();
    JobSite site = services.site("main", options.follow());
    Publication publication = Publication.ofPureTables(project, plans.pure().keys());
    MainJob main =
        MainJob.prepare(
            plans.pure(),
            site,
            survey,
            plans.consumers().stream()
                .collect(Collectors.toMap(ConsumerPlan::log, c -> c.reads().keySet())),
            publication.tables(),
            committed ? Set.of() : options.rebuild());
    JobRunner job =
        new JobRunner("Phase 1", main.job(), VersionViews.of(lake, plans.pure()), lake, terminal);
    try {
      Optional<Commit> reached = catchUp(job, main, survey);
      if (reached.isEmpty()) {
        return false;
      }
      committed = true;
      listSchemaChanges();
      lastCommit = reached.get().id();
      backoff.reset();
      boolean commitsByItself = !commitOnlyAtEnd;
      commitOnlyAtEnd = false;
      if (!options.follow()) {
        job.stop();
      }
      couriers.serve(publication, TableName.commits(project.name()), reached.get().epoch(), site);
      if (options.follow()) {
        if (commitsByItself) {
          follow(job, reached.get());
        }
        return false;
      }
      return consumers.deliver(job.last().orElseThrow());
    } finally {
      job.stop();
    }
  }

  private void listSchemaChanges() {
    new SchemaChanges(services.lake(), project.name())
        .update(
            Stream.concat(
                    project.sources().stream().flatMap(source -> source.tableNames().stream()),
                    project.tables().stream().map(DerivedTable::name))
                .map(table -> TableName.pure(project.name(), table))
                .toList());
  }

  /** The option covers the gaps that the operator was told of, not those that open later. */
  private void requireNoGaps(Survey survey) {
    if (!survey.gaps().isEmpty() && (!options.acceptGaps() || committed)) {
      throw RefineryException.failed(
          survey.gaps().stream().map(Gap::describe).collect(joining(".\n"))
              + ".\nTo go on without those records, and list the gap in "
              + TableName.gaps(project.name())
              + ": refinery run --accept-gaps");
    }
  }

  /** Returns the commit that covers the survey, or nothing when asked to stop first. */
  private Optional<Commit> catchUp(JobRunner job, MainJob main, Survey survey) throws Exception {
    Predicate<Commit> covers = commit -> commit.offsets().covers(survey.end());
    if (options.follow() || job.last().filter(covers).isEmpty()) {
      job.start(
          services.flink(),
          env -> {
            if (commitOnlyAtEnd) {
              env.enableCheckpointing(Duration.ofDays(365).toMillis());
            }
            return main.build(env, services.kafka());
          });
      main.remarks().forEach(terminal::say);
    } else {
      job.tidy();
    }
    long records = survey.end().records() - survey.start().records();
    while (!terminal.stopRequested()) {
      Optional<Commit> reached = job.last().filter(covers);
      if (reached.isPresent()) {
        return reached;
      }
      services.requireBrokerAlive();
      Map<String, Long> accumulators = job.accumulators();
      long read = Math.min(records, IntakeProgress.read(accumulators));
      terminal.progress("Phase 1", read, ProgressListener.share(read, records));
      if (IntakeProgress.hasRead(accumulators, survey.end())) {
        job.commitSoon();
      }
      Thread.sleep(POLL_MILLIS);
    }
    job.commitNow();
    return Optional.empty();
  }

  /** Returns when asked to stop, or when a record needs a new plan. */
  private void follow(JobRunner job, Commit first) throws InterruptedException {
    summary.waiting().forEach(terminal::say);
    terminal.say("Following new files and records. Ctrl-C stops.");
    Commit shown = first;
    Stopwatch sinceLook = Stopwatch.createStarted();
    while (!terminal.stopRequested()) {
      job.requireAlive();
      services.requireBrokerAlive();
      Commit last = job.last().orElseThrow();
      consumers.step(last);
      landings.landNewNowAndThen();
      captures.requireAsPlanned();
      long records = last.offsets().records() - shown.offsets().records();
      if (records > 0) {
        terminal.say("Commit " + last.id() + ": " + Counts.of(records, "new record"));
      }
      shown = last;
      lastCommit = last.id();
      if (sinceLook.elapsed().compareTo(OUTGROWN_INTERVAL) >= 0) {
        Optional<String> outgrown = IntakeProgress.outgrown(job.accumulators());
        if (outgrown.isPresent()) {
          terminal.say("Planning again: " + outgrown.get() + ".");
          return;
        }
        sinceLook.reset().start();
      }
      Thread.sleep(4 * POLL_MILLIS);
    }
    job.commitNow();
    job.stop();
    consumers.commitNow();
  }
}
