package dev.refinery.cli.check;

import dev.refinery.consumers.ConsumerJob;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.consumers.PublishedTables;
import dev.refinery.job.PhaseOneJob;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.job.Resume;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.supervisor.Supervisor;
import dev.refinery.supervisor.flink.LocalFlink;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.Workspace;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.iceberg.Transaction;

/**
 * Prepares each job as a run does, on tables whose changes stay in memory, to learn which would
 * start over, from what, and which could not.
 */
final class DryRun {
  private final Workspace workspace;
  private final LocalFlink flink;
  private final Lake lake;
  private final boolean deployed;
  private final List<String> lines = new ArrayList<>();
  private final List<Advice> advice = new ArrayList<>();
  private final List<String> refusals = new ArrayList<>();
  private boolean newPlan;

  DryRun(
      Workspace workspace,
      UserFunctions functions,
      Lake stored,
      ProjectGraph plans,
      SchemaScan scan) {
    this.workspace = workspace;
    // It starts no cluster until it is given a job.
    flink = new LocalFlink(workspace, functions, false);
    lake = stored.dryRun();
    Project project = workspace.project();
    deployed = ControlChannel.of(lake, TableName.commits(project.name())).deployed();
    try {
      Set<TableName> published =
          PublishedTables.ofPhaseOne(project, plans.phaseOne().keys()).tables();
      PhaseOneJob phaseOne =
          PhaseOneJob.prepare(
              plans.phaseOne(), site("main"), scan, plans.readers(), published, Set.of());
      boolean startsOver = addPhaseOne(phaseOne, plans, scan);
      phaseOne.job().commits().targets().forEach(this::giveItsLayout);
      plans.consumers().stream()
          .filter(consumer -> !consumer.tables().ready().isEmpty())
          .forEach(consumer -> addConsumer(consumer, startsOver));
      addDate(plans);
    } catch (RefineryException refusal) {
      refusals.add(String.valueOf(refusal.getMessage()));
    }
  }

  /** What would be built again. */
  List<String> lines() {
    return lines;
  }

  List<Advice> advice() {
    return advice;
  }

  List<String> refusals() {
    return refusals;
  }

  /** The command that would do it. */
  String command() {
    return deployed && newPlan ? "deploy" : "run";
  }

  private boolean addPhaseOne(PhaseOneJob phaseOne, ProjectGraph plans, SchemaScan scan) {
    boolean replaces = scan.replacements().values().stream().anyMatch(it -> !it.isEmpty());
    Optional<String> reason = whyAgain(phaseOne.job(), replaces);
    if (reason.isPresent()) {
      JobPlan job = phaseOne.job();
      if (job.parts().stream()
          .noneMatch(part -> part.subject().isPresent() && job.startsOver(part.name()))) {
        return false;
      }
      lines.add(builds(Supervisor.PHASE_ONE, job, reason.get()));
      List<String> sources = plans.phaseOne().sources().stream().map(SourcePlan::name).toList();
      addList("from the raw layer", sources.stream().filter(phaseOne::readsRawLayer).toList());
      addList("from their own tables", sources.stream().filter(phaseOne::readsOwnTable).toList());
      addList(
          "by their SQL",
          names(plans.phaseOne().tables()).stream()
              .filter(table -> job.startsOver(Part.ofTable(table)))
              .toList());
      phaseOne.advice().stream()
          .filter(it -> it.code().level() == AdviceCode.Level.WARNING)
          .forEach(advice::add);
    }
    return reason.isPresent();
  }

  private static String builds(String name, JobPlan job, String reason) {
    return "%s builds %s: %s."
        .formatted(
            name,
            job.resume() instanceof Resume.Revise ? "only these tables" : "its tables again",
            reason);
  }

  private void addConsumer(ConsumerPlan plan, boolean afterPhaseOne) {
    JobPlan job = ConsumerJob.prepare(plan, site("consumers/" + plan.name())).job();
    Optional<String> reason = whyAgain(job, false);
    List<String> again =
        names(plan.tables()).stream().filter(table -> job.startsOver(Part.ofTable(table))).toList();
    if (reason.isPresent() && !again.isEmpty()) {
      lines.add(builds("Consumer " + plan.name(), job, reason.get()));
      addList("by their SQL", again);
    } else if (afterPhaseOne && CommitLog.last(lake, plan.log()).isPresent()) {
      boolean paused =
          CommitLog.last(lake, TableName.commits(plan.project().name()))
              .flatMap(plan::pausedAt)
              .isPresent();
      lines.add(
          "Consumer %s %s."
              .formatted(
                  plan.name(),
                  paused
                      ? "is paused, and goes on if the run heals its inputs"
                      : "goes on, and takes the rows that differ"));
    }
  }

  private void addDate(ProjectGraph plans) {
    LocalDate today = workspace.today();
    if (plans.jobs().stream()
        .filter(TableGraph::followsDate)
        .flatMap(job -> CommitLog.last(lake, job.log()).stream())
        .anyMatch(last -> last.date().isBefore(today))) {
      lines.add("The tables that use CURRENT_DATE move on to " + today + ".");
    }
  }

  /** Empty for a job's first start. A cluster's checkpoints are out of reach, and taken to fit. */
  private Optional<String> whyAgain(JobPlan job, boolean replacesFile) {
    boolean samePlan =
        CommitLog.last(lake, job.commits().log())
            .map(Commit::fingerprint)
            .equals(Optional.of(job.commits().fingerprint()));
    newPlan |= !samePlan;
    if (deployed && samePlan && !replacesFile) {
      return Optional.empty();
    }
    if (job.resume() instanceof Resume.Revise revise) {
      return Optional.of(revise.explanation());
    }
    return job.resume() instanceof Resume.StartOver over ? over.explanation() : Optional.empty();
  }

  /** A consumer is prepared after phase 1's first commit, which gives the tables their columns. */
  private void giveItsLayout(TargetTable target) {
    if (target.kind() != TargetTable.Kind.ARCHIVE) {
      Transaction change = lake.load(target.name()).newTransaction();
      target.layout().applyTo(change);
      change.commitTransaction();
    }
  }

  private JobSite site(String job) {
    Project project = workspace.project();
    return new JobSite(
        lake,
        flink.owner(),
        workspace.checkpointsOf(deployed ? workspace.ownCheckpoints() : flink.checkpoints(), job),
        deployed
            ? Configuration.fromMap(workspace.profile().flink())
                .get(CoreOptions.DEFAULT_PARALLELISM)
            : flink.parallelism(),
        false,
        project.housekeeping(),
        workspace.clock());
  }

  private void addList(String how, List<String> tables) {
    if (!tables.isEmpty()) {
      lines.add("  " + how + ": " + String.join(", ", tables));
    }
  }

  private static List<String> names(PlannedTables tables) {
    return tables.ready().stream().map(TablePlan::name).toList();
  }
}
