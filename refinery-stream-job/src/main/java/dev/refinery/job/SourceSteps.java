package dev.refinery.job;

import dev.refinery.job.history.HistoryWriter;
import dev.refinery.job.ingest.HistoryFeed;
import dev.refinery.job.ingest.Ingest;
import dev.refinery.job.ingest.RecordProcessor;
import dev.refinery.job.keyed.EventWriter;
import dev.refinery.job.keyed.NewestPerKey;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.keyed.Tombstones;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.Rejects;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Ancestry;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.graph.SourceFlows;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.write.AppendWriter;
import dev.refinery.runtime.write.JobWriters;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** One source's part of phase 1: its ingest, and the writers of its table and its history. */
final class SourceSteps {
  private SourceSteps() {}

  static SourceFlows add(
      Lake lake, String project, Ingest.Start start, Ingest ingest, JobWriters writers) {
    JobPlan job = writers.job();
    SourcePlan source = start.plan();
    Flow records = writers.dataflow().start(ingest, "ingest", RecordProcessor.columns(source));
    Flow rejects = records.side(Ingest.REJECTS, Rejects.COLUMNS);
    Flow rows = writers.dataflow().empty(source.columns());
    Flow history = rows;
    if (source.waiting() == null) {
      rows = write(records, lake, project, start, job);
      if (source.source().keyed()) {
        writers.keyed(TableName.phaseOne(project, source.name()), source.key());
      }
      if (source.hasEvents()) {
        Flow warnings = rows.side(EventWriter.WARNINGS, Rejects.COLUMNS);
        TargetTable rejectsTable = job.target(TableName.rejects(project));
        if (rejectsTable.indexed()) {
          rejects = rejects.union(warnings);
        } else {
          AppendWriter.attach(warnings, rejectsTable);
        }
      }
    }
    HistoryFeed feed = start.history();
    if (feed != null) {
      history =
          HistoryWriter.attach(
              records.side(Ingest.HISTORY, feed.plan().eventColumns()),
              feed.plan(),
              project,
              job,
              feed.hasBootstrap());
      writers.keyed(feed.plan().table(project), source.key());
    }
    return new SourceFlows(rows, history, rejects);
  }

  /** The tables that its steps write, in the order of their commits. */
  static List<TargetTable> targets(
      Lake lake, String project, SourcePlan source, Set<TableName> followed) {
    List<TargetTable> targets = new ArrayList<>();
    TableName name = TableName.phaseOne(project, source.name());
    targets.add(RawLayer.target(lake, project, source.source(), source.waiting() != null));
    if (source.waiting() != null) {
      lake.ensure(name, source.layout());
    } else if (source.source().keyed()) {
      Layout tombstones =
          new Layout(
              source.hasEvents() ? RowEvents.columns(source) : Tombstones.columns(source),
              List.of(),
              SourcePlan.definitions(List.of(source)));
      // In this order: after a crash between the two, a deleted key must be in at least one.
      targets.add(
          TargetTable.indexed(
              lake, TableName.tombstones(project, source.name()), tombstones, false));
      targets.add(TargetTable.indexed(lake, name, source.layout(), followed.contains(name)));
    } else {
      targets.add(TargetTable.appended(lake, name, source.layout()));
    }
    if (source.source().history()) {
      targets.addAll(new HistoryPlan(source).targets(lake, project, followed));
    }
    Ancestry ancestry =
        new Ancestry(
            Set.of(source.name()),
            Set.of(),
            targets.stream().skip(1).map(TargetTable::name).collect(Collectors.toSet()));
    return targets.stream().map(target -> target.madeFrom(ancestry)).toList();
  }

  private static Flow write(
      Flow records, Lake lake, String project, Ingest.Start start, JobPlan job) {
    SourcePlan source = start.plan();
    TargetTable table = job.target(TableName.phaseOne(project, source.name()));
    if (!source.source().keyed()) {
      return AppendWriter.attach(records, table);
    }
    TargetTable tombstones = job.target(TableName.tombstones(project, source.name()));
    return source.hasEvents()
        ? EventWriter.attach(
            records, source, table, tombstones, !start.bootstrap().isEmpty(), job.follow())
        : NewestPerKey.attach(
            records,
            source,
            table,
            tombstones,
            lake.load(table.name()).schemas().values(),
            job.follow());
  }
}
