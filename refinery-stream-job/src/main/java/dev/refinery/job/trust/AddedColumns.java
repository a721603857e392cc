package dev.refinery.job.trust;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.schemas.decode.ValuesWithoutColumn;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Decides whether a source's stored rows and rejects are still what its records give, with nulls in
 * the columns that it has gained. For that, the job keeps {@link ValuesWithoutColumn} in a property
 * of the source's table.
 */
public final class AddedColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  /** This mark says that the others account for all records, from the first. */
  private static final int COMPLETE = ValuesWithoutColumn.MARKS;

  private final TableName table;
  private BitSet reported = new BitSet();

  public AddedColumns(TableName table) {
    this.table = table;
  }

  /** Sends a decoder's marks to the committer, if there are new ones. */
  public void report(
      BitSet marks, boolean fromFirstRecord, long checkpoint, Consumer<WriterReport> committer) {
    marks.set(COMPLETE, fromFirstRecord || reported.get(COMPLETE));
    if (!marks.equals(reported)) {
      reported = marks;
      committer.accept(
          new WriterReport.Marked(
              table, checkpoint, TableProperty.VALUES_WITHOUT_COLUMN.key(), marks));
    }
  }

  /** True as well where the columns are the same. */
  static boolean leaveThePastAlone(TableSnapshot rows, SourcePlan source) {
    RowType stored = rows.columns();
    RowType wanted = source.columns();
    BitSet marks =
        WriterReport.Marked.stored(rows.table(), TableProperty.VALUES_WITHOUT_COLUMN.key());
    // A condition can tell that a struct has grown, by a cast to text or through a function.
    return stored.getFields().equals(wanted.getFields())
        || (marks.get(COMPLETE)
            && ValuesWithoutColumn.decodeAlike(marks, stored, wanted)
            && source
                .conditions()
                .flatMap(condition -> condition.columns().stream())
                .allMatch(column -> typeOf(column, stored).equals(typeOf(column, wanted))));
  }

  private static Optional<LogicalType> typeOf(String field, RowType struct) {
    int index = struct.getFieldIndex(field);
    return index < 0 ? Optional.empty() : Optional.of(struct.getTypeAt(index));
  }
}
