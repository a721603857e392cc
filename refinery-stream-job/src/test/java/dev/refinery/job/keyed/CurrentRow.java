package dev.refinery.job.keyed;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** What a source's own writer makes of one key's records. */
public final class CurrentRow {
  private CurrentRow() {}

  /** Empty while the key is deleted. */
  public static Optional<RowData> of(SourcePlan source, List<GenericRowData> records) {
    if (source.hasEvents()) {
      List<RowEvent> events = records.stream().map(new RowEvents(source)::read).toList();
      EventRules rules = new EventRules(source);
      return Optional.ofNullable(rules.row(rules.settled(EventRules.sorted(events))));
    }
    int first = source.dataColumns().getFieldCount();
    Comparator<RowData> order = source.order();
    return records.stream()
        .map(row -> KeyRecords.of(row, null, row.getRowKind(), Position.of(row, first)))
        .reduce((a, b) -> a.merge(b, order))
        .map(KeyRecords::winner)
        .map(KeyRecords.Best::row);
  }
}
