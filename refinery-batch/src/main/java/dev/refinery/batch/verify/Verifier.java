package dev.refinery.batch.verify;

import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.consumers.PublishedTables;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.workspace.KafkaSession;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.VersionViews;
import dev.refinery.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Checks the last commit of every job. Sources are compared with what the raw layer gives, and each
 * derived table with its SQL over the stored tables that it reads; if all agree, all follow from
 * the raw layer.
 */
public final class Verifier {

  private final Workspace workspace;
  private final Project project;
  private final UserFunctions functions;
  private final Lake lake;
  private final Reconciliation reconciliation;
  private final List<Comparison> comparisons = new ArrayList<>();
  private final List<Verdict> verdicts = new ArrayList<>();
  private final List<Verdict> deliveries = new ArrayList<>();
  private final TopicChecks topics = new TopicChecks();
  private long storedRows;

  public Verifier(Workspace workspace, UserFunctions functions, Lake lake) {
    this.functions = functions;
    this.workspace = workspace;
    this.lake = lake;
    reconciliation = new Reconciliation(workspace, lake);
    project = workspace.project();
  }

  public List<Verdict> verify(ProgressListener listener) throws Exception {
    Commit commit =
        CommitLog.last(lake, TableName.commits(project.name()))
            .orElseThrow(
                () ->
                    RefineryException.failed(
                        "Nothing has been committed yet. Start with: refinery run"));
    ProjectGraph plans = new ProjectPlanner(functions, lake).planAsStored(project);
    add(plans.phaseOne().graph(), commit, plans.phaseOne().sources());
    topics.add("phase 1", PublishedTables.ofPhaseOne(project, plans.phaseOne().keys()), commit);
    for (ConsumerPlan consumer : plans.consumers()) {
      consumer
          .pausedAt(commit)
          .ifPresentOrElse(
              paused -> verdicts.add(Verdict.leftOut(paused)), () -> addConsumer(consumer));
    }
    Map<String, Object> checksums =
        comparisons.isEmpty()
            ? Map.of()
            : VerifyJob.run(
                new BatchJob(workspace, functions),
                comparisons,
                commit.offsets().records() + storedRows,
                listener);
    // No job runs meanwhile, since a run may be waiting for the embedded broker.
    try (KafkaSession kafka = new KafkaSession(workspace)) {
      if (!comparisons.isEmpty()) {
        verdicts.addAll(reconciliation.verdicts(checksums, kafka));
      }
      deliveries.addAll(topics.verdicts(kafka, lake));
    }
    for (Comparison comparison : comparisons) {
      verdicts.add(comparison.verdict(checksums, () -> new BatchJob(workspace, functions)));
    }
    verdicts.addAll(deliveries);
    return verdicts;
  }

  private CheckedJob add(TableGraph graph, Commit commit, List<SourcePlan> sources) {
    CheckedJob job = new CheckedJob(lake, graph, commit, sources, reconciliation);
    job.outdated().forEach(table -> verdicts.add(outOfDate(table)));
    commit
        .pausesToShow()
        .forEach((table, pause) -> verdicts.add(Verdict.leftOut(pause.describe(table))));
    new VersionViews(lake, graph).outdatedAt(commit).forEach(view -> verdicts.add(outOfDate(view)));
    comparisons.addAll(job.comparisons());
    storedRows += job.storedRows();
    return job;
  }

  private void addConsumer(ConsumerPlan plan) {
    if (plan.tables().ready().isEmpty()) {
      return;
    }
    Commit commit = CommitLog.last(lake, plan.log()).orElse(null);
    if (commit == null) {
      verdicts.add(outOfDate(plan.log()));
      return;
    }
    boolean complete = add(plan.graph(), commit, List.of()).isComplete();
    topics.add(plan.name(), plan.publication(), commit);
    if (complete
        && plan.consumer().destinations().stream()
            .anyMatch(
                to ->
                    !(to instanceof DestinationSpec.Iceberg
                        || to instanceof DestinationSpec.Kafka))) {
      deliveries.addAll(
          Verdict.of(
              plan.delivery(), lake, commit, plan.name() + ": its destinations equal its tables"));
    }
  }

  private static Verdict outOfDate(TableName name) {
    return new Verdict(
        false,
        name + ": not built from the project as it is now. Bring it up to date with: refinery run");
  }
}
