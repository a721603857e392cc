package dev.refinery.lake.write;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import java.util.List;
import org.apache.iceberg.Table;

/** Commits writers' reports as the committer does, without a job around it. */
public final class TestCommits {
  private TestCommits() {}

  /** Returns the rows that the stamp says the table has. */
  public static long commit(
      Lake lake, TableName name, long checkpoint, List<WriterReport> reports) {
    Table table = lake.load(name);
    FileUpdates updates =
        new FileUpdates(Lists.newArrayList(Iterables.filter(reports, WriterReport.Files.class)));
    long rows = Stamp.newest(table).map(Stamp::rows).orElse(0L) + updates.netRows();
    TableChange change =
        new TableChange(name, table, new Stamp(checkpoint, "", checkpoint, "", rows, Offsets.NONE));
    updates.addTo(change, checkpoint, false);
    change.commit();
    return rows;
  }
}
