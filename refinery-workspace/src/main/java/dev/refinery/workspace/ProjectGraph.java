package dev.refinery.workspace;

import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.job.plan.PhaseOnePlan;
import dev.refinery.lake.TableName;
import dev.refinery.model.Advice;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.sql.schema.Waiting;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A project as a value: the plans of its jobs, each with its {@link TableGraph}. */
public record ProjectGraph(PhaseOnePlan phaseOne, List<ConsumerPlan> consumers) {
  /** Phase 1's, then each consumer's. */
  public List<TableGraph> jobs() {
    return Stream.concat(Stream.of(phaseOne.graph()), consumers.stream().map(ConsumerPlan::graph))
        .toList();
  }

  /** By the log of each consumer, the tables that it reads. */
  public Map<TableName, Set<TableName>> readers() {
    return consumers.stream()
        .collect(Collectors.toMap(ConsumerPlan::log, plan -> plan.graph().upstream().keySet()));
  }

  public List<Advice> advice() {
    return Stream.concat(Stream.of(phaseOne.tables()), consumers.stream().map(ConsumerPlan::tables))
        .flatMap(tables -> tables.advice().stream())
        .toList();
  }

  public List<Waiting> waiting() {
    return jobs().stream().flatMap(job -> job.waiting().stream()).toList();
  }
}
