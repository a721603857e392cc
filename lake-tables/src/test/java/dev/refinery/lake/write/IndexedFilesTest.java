package dev.refinery.lake.write;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Retracted;
import dev.refinery.lake.TableName;
import dev.refinery.lake.TestLake;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableChanges;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PartitionField;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows come and go while files are compacted, checkpoints abort and the writer is restored. */
class IndexedFilesTest {
  private static final TableName NAME = TableName.phaseOne("shop", "items");
  private static final RowType COLUMNS = TestLake.columns("n BIGINT, shelf INT");

  @TempDir Path folder;

  private final Random random = new Random(1);

  /** Each row's number and id. */
  private final List<long[]> live = new ArrayList<>();

  private final List<WriterReport> reports = new ArrayList<>();
  private final Multiset<Long> follower = HashMultiset.create();
  private Lake lake;
  private TargetTable target;
  private IndexedFiles files;
  private Compactor compactor;
  private TableSnapshot followed;
  private long rowsMade;
  private long checkpoint;
  private long deletesDuringCompaction;

  @BeforeEach
  void open() {
    lake = TestLake.in(folder);
    PartitionField byShelf = new PartitionField(PartitionField.Transform.IDENTITY, "shelf", 0);
    target = TargetTable.indexed(lake, NAME, new Layout(COLUMNS, List.of(byShelf), Map.of()), true);
    files = new IndexedFiles(target);
    compactor = new Compactor(target, files);
  }

  @AfterEach
  void close() throws Exception {
    IOUtils.closeAll(compactor, files, lake);
  }

  @Test
  void theTableAndAFollowerOfItsChangesAlwaysHaveTheLiveRows() throws Exception {

    change(60_000, 100);
    for (int round = 0; round < 25; round++) {
      barrier(Compactor.Stage.FOLLOWING);
      if (random.nextInt(5) > 0) {

        commit();
        if (random.nextInt(3) > 0) {
          follow();
        }
        if (random.nextInt(8) == 0) {
          restore();
        }
      }
      int size = 1 + random.nextInt(random.nextBoolean() ? 20 : 9000);
      change(size, size);
    }
    barrier(Compactor.Stage.ENDING);
    commit();
    follow();

    assertThat(deletesDuringCompaction).isPositive();
    Map<String, String> totals = lake.load(NAME).currentSnapshot().summary();
    assertThat(Long.parseLong(totals.get("total-position-deletes")))
        .isLessThanOrEqualTo(Long.parseLong(totals.get("total-records")) * 15 / 100);
  }

  @Test
  void aFollowerReadsOnlyTheChangedRowsUnlessTheirCopiesAreGone() {
    change(5000, 0);
    barrier(Compactor.Stage.ENDING);
    commit();
    follow();
    change(0, 7);
    change(3, 0);
    barrier(Compactor.Stage.ENDING);
    commit();

    assertThat(rowsToRead()).isEqualTo(10);
    ((SupportsPrefixOperations) target.table().io())
        .deletePrefix(target.table().location() + "/" + Retracted.FOLDER);
    assertThat(rowsToRead()).isGreaterThan(1000);
    follow();
  }

  private long rowsToRead() {
    return TableChanges.between(followed, head()).files().stream()
        .flatMap(List::stream)
        .mapToLong(c -> (c.after() == null ? c.before() : c.after()).file().recordCount())
        .sum();
  }

  private void change(int inserts, int deletes) {
    for (int i = 0; i < inserts; i++) {
      live.add(new long[] {rowsMade, files.append(row(rowsMade++))});
    }
    for (int i = 0; i < deletes; i++) {
      Collections.swap(live, random.nextInt(live.size()), live.size() - 1);
      long[] gone = live.remove(live.size() - 1);
      files.delete(gone[1], row(gone[0]));
    }
  }

  private static RowData row(long number) {
    return GenericRowData.of(number, (int) (number % 3));
  }

  private void barrier(Compactor.Stage stage) {
    reports.add(files.finish(++checkpoint));
    compactor.filesChanged();
    compactor.step(checkpoint, stage, reports::add);
  }

  private void commit() {
    deletesDuringCompaction +=
        Streams.stream(Iterables.filter(reports, WriterReport.Compacted.class))
            .flatMap(WriterReport.Files::files)
            .filter(DeleteFile.class::isInstance)
            .count();
    assertThat(TestCommits.commit(lake, NAME, checkpoint, reports)).isEqualTo(live.size());
    reports.clear();
    Multiset<Long> stored = HashMultiset.create();
    head().forEach(row -> stored.add(row.getLong(0)));
    assertThat(stored.equals(expected())).as("The table at checkpoint %d", checkpoint).isTrue();
  }

  private void follow() {
    TableSnapshot head = head();
    RowReader reader = head.reader(List.of("n"));
    for (List<FileChange> step :
        followed == null
            ? List.of(head.changesSince(null))
            : TableChanges.between(followed, head).files()) {
      Multiset<Long> added = HashMultiset.create();
      for (FileChange change : step) {
        reader.read(
            change,
            row ->
                assertThat(
                        row.getRowKind() == RowKind.INSERT
                            ? added.add(row.getLong(0))
                            : follower.remove(row.getLong(0)))
                    .isTrue());
      }
      follower.addAll(added);
    }
    followed = head;
    assertThat(follower.equals(expected())).as("The follower at %d", checkpoint).isTrue();
  }

  private void restore() throws Exception {
    IndexedFiles.Saved saved = InstantiationUtil.clone(files.save());
    IOUtils.closeAll(compactor, files);
    files = new IndexedFiles(target, saved);
    compactor = new Compactor(target, files);
  }

  private Multiset<Long> expected() {
    return HashMultiset.create(Lists.transform(live, row -> row[0]));
  }

  private TableSnapshot head() {
    return TableSnapshot.head(NAME, lake.load(NAME));
  }
}
