package dev.refinery.job.trust;

import dev.refinery.lake.TableName;
import dev.refinery.model.Source;

/** The tables that hold what a source's records have come to. */
public enum SourceTable {
  RAW,
  ROWS,
  TOMBSTONES,
  REJECTS,
  HISTORY,
  HISTORY_EVENTS;

  TableName of(String project, Source source) {
    return switch (this) {
      case RAW -> TableName.raw(project, source.name());
      case ROWS -> TableName.phaseOne(project, source.name());
      case TOMBSTONES -> TableName.tombstones(project, source.name());
      case REJECTS -> TableName.rejects(project);
      case HISTORY -> TableName.phaseOne(project, source.historyName());
      case HISTORY_EVENTS -> TableName.historyEvents(project, source.name());
    };
  }
}
