package dev.refinery.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.refinery.job.keyed.NewestPerKey;
import dev.refinery.job.keyed.RowEvent;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;

/**
 * Random records of a keyed source with the columns id and value, in one partition, so that a key's
 * last record wins. A record's value is its offset, and its time is that many seconds.
 */
public final class SourceRecords {
  public static final String INPUT = "records";

  /** A truncate comes only among change events. */
  public enum Kind {
    ROW,
    DELETE,
    TRUNCATE
  }

  public record Sent(Kind kind, long id, long offset) {
    /** Whether it ends what an earlier record began. */
    public boolean ends(Sent earlier) {
      return offset > earlier.offset && (kind == Kind.TRUNCATE || id == earlier.id);
    }
  }

  private final SourcePlan plan;
  private final Random random;
  private final List<Sent> sent = new ArrayList<>();

  public SourceRecords(Source.Format format, Random random) {
    this.random = random;
    plan =
        TestSources.keyedById(format, null, true, JobTables.columns("id BIGINT, `value` BIGINT"));
  }

  public SourcePlan plan() {
    return plan;
  }

  /**
   * Runs a writer and the committer through some commits, amid aborted checkpoints and restores.
   *
   * @param prepare turns a record's row into what the writer takes
   * @param check is given what the writer's changelog adds up to, after each commit
   */
  public void run(
      JobPlan job,
      Function<Dataflow, Flow> writer,
      UnaryOperator<RowData> prepare,
      Consumer<List<List<Object>>> check)
      throws Exception {
    HarnessJob.Wiring wiring =
        JobTables.committing(job, writers -> writer.apply(writers.dataflow()));
    try (HarnessJob running = new HarnessJob(wiring)) {
      for (int round = 0; round < 12; round++) {
        running.reach(Progress.CAUGHT_UP);
        for (int left = 1 + random.nextInt(6); left > 0; left--) {
          running.send(INPUT, prepare.apply(toRow(next())));
        }
        JobTables.advance(running);
        running.checkpointAmidFaults(random);
        check.accept(running.rows());
      }
    }
  }

  private Sent next() {
    int dice = random.nextInt(12);
    Kind kind = dice == 0 && plan.hasEvents() ? Kind.TRUNCATE : dice < 4 ? Kind.DELETE : Kind.ROW;
    sent.add(new Sent(kind, random.nextInt(5), sent.size()));
    return Iterables.getLast(sent);
  }

  public boolean wasTruncated() {
    return sent.stream().anyMatch(record -> record.kind() == Kind.TRUNCATE);
  }

  private RowData toRow(Sent record) {
    GenericRowData row = new GenericRowData(plan.columns().getFieldCount());
    row.setField(0, record.kind() == Kind.TRUNCATE ? null : record.id());
    row.setField(1, record.kind() == Kind.ROW ? record.offset() : null);
    new Position(1000 * record.offset(), 0, record.offset()).setIn(row, 2);
    row.setField(
        plan.columns().getFieldIndex(PositionColumns.TIMESTAMP),
        TimestampData.fromEpochMillis(1000 * record.offset()));
    if (plan.hasEvents()) {
      return RowEvents.toRow(RowEvent.Kind.valueOf(record.kind().name()), row, List.of());
    }
    row.setRowKind(record.kind() == Kind.ROW ? RowKind.INSERT : NewestPerKey.TOMBSTONE);
    return row;
  }

  /** Each record with a row, and the one that ended it. */
  public Map<Sent, Optional<Sent>> lives() {
    return Maps.toMap(
        Iterables.filter(sent, record -> record.kind() == Kind.ROW),
        row -> sent.stream().filter(later -> later.ends(row)).findFirst());
  }

  /** The id and value of each key that is alive. */
  public List<List<Object>> current() {
    return Maps.filterValues(lives(), Optional::isEmpty).keySet().stream()
        .map(row -> List.<Object>of(row.id(), row.offset()))
        .toList();
  }

  /** The ids whose last record is a delete. */
  public List<Object> deleted() {
    return sent.stream()
        .filter(record -> record.kind() == Kind.DELETE)
        .filter(delete -> sent.stream().noneMatch(later -> later.ends(delete)))
        .<Object>map(Sent::id)
        .toList();
  }

  /** Checks that these rows begin with the id and value of the keys that are alive. */
  public void assertCurrent(List<List<Object>> rows) {
    assertThat(rows).map(row -> row.subList(0, 2)).containsExactlyInAnyOrderElementsOf(current());
  }
}
