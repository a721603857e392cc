package dev.refinery.lake.read;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.TestLake;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.model.PartitionField;
import dev.refinery.rows.RowValues;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyLookupTest {
  private static final TableName NAME = TableName.phaseOne("shop", "items");
  private static final String PREFIX = "https://example.com/catalogue/item/";

  @TempDir Path folder;
  private Lake lake;

  /** Notes the files that are asked for. */
  private record Watched(FileIO files, Set<String> opened) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      opened.add(location);
      return files.newInputFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }
  }

  private record Found(List<List<@Nullable Object>> rows, List<String> dataFiles) {}

  @BeforeEach
  void open() {
    lake = TestLake.in(folder);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void longKeysInALateColumnOpenOneFileAndFilesWithoutBoundsAreStillSearched() {
    String others = IntStream.range(0, 120).mapToObj(i -> "c" + i + " INT, ").collect(joining());
    Layout layout = Layout.unpartitioned(TestLake.columns(others + "url STRING"));
    String unbounded = append(layout, wide("a1"), wide("a2"));
    List<String> bounded =
        Stream.of("b", "c", "d")
            .map(id -> append(layout.keyedBy(List.of("url")), wide(id + 1), wide(id + 3)))
            .toList();

    Found found = find(part("url", PREFIX + "c3"));
    assertThat(found.rows())
        .singleElement()
        .satisfies(row -> assertThat(row).endsWith(PREFIX + "c3"));
    assertThat(found.dataFiles()).containsExactlyInAnyOrder(unbounded, bounded.get(1));
    assertThat(find(part("url", PREFIX + "a2")).rows()).hasSize(1);
    assertThat(find(part("url", PREFIX + "c2")).rows()).isEmpty();
    assertThat(find(part("url", PREFIX + "e"))).isEqualTo(new Found(List.of(), List.of(unbounded)));
  }

  @Test
  void aBucketRulesOutFilesWhoseBoundsOverlap() {
    PartitionField bucket = new PartitionField(PartitionField.Transform.BUCKET, "id", 8);
    append(
        new Layout(TestLake.columns("id BIGINT"), List.of(bucket), Map.of()),
        LongStream.range(0, 200).mapToObj(id -> GenericRowData.of(id)).toArray(RowData[]::new));

    Found found = find(part("id", 100L));
    assertThat(TableSnapshot.head(NAME, lake.load(NAME)).files()).hasSize(8);
    assertThat(found.rows()).containsExactly(List.of(100L));
    assertThat(found.dataFiles()).hasSize(1);
  }

  @Test
  void everyTypeOfKeyFindsItsRowInItsFile() {
    RowType columns =
        TestLake.columns(
            "b BOOLEAN, i INT, n DECIMAL(10, 2), wide DECIMAL(30, 1), f FLOAT, d DOUBLE, `day`"
                + " DATE, t TIME, ts TIMESTAMP(6), utc TIMESTAMP_LTZ(6), bits BYTES, `a.b` STRING,"
                + " s ROW<id BIGINT>");
    Layout layout = Layout.unpartitioned(columns).keyedBy(List.of("a.b", "s.id"));
    List<RowData> rows = List.of(typed(-1), typed(2), new GenericRowData(columns.getFieldCount()));
    List<String> files = rows.stream().map(row -> append(layout, row)).toList();

    for (int i = 0; i < rows.size(); i++) {
      List<@Nullable Object> values = RowValues.converter(columns).apply(rows.get(i));
      for (int column = 0; column < values.size() - 1; column++) {
        String name = columns.getFieldNames().get(column);
        Found found = find(part(name, values.get(column)));
        assertThat(found.dataFiles()).as(name).containsExactly(files.get(i));
        assertThat(RowValues.toText(found.rows()))
            .as(name)
            .isEqualTo(RowValues.toText(List.of(values)));
      }
    }
    Found nested = find(new KeyLookup.Part(List.of("s", "id"), 2L), part("i", 2));
    assertThat(nested.rows()).hasSize(1);
    assertThat(nested.dataFiles()).containsExactly(files.get(1));
    assertThat(find(part("s", "{\"id\":2}")).rows()).hasSize(1);
    assertThat(find(part("b", true), part("i", -1))).isEqualTo(new Found(List.of(), List.of()));
  }

  @Test
  void aTableCanLoseTheStructThatHeldItsKey() {
    append(
        Layout.unpartitioned(TestLake.columns("id BIGINT, s ROW<id BIGINT>"))
            .keyedBy(List.of("s.id")),
        GenericRowData.of(1L, GenericRowData.of(1L)));
    append(
        Layout.unpartitioned(TestLake.columns("id BIGINT")).keyedBy(List.of("id")),
        GenericRowData.of(2L));

    assertThat(find(part("id", 2L)).rows()).containsExactly(List.of(2L));
  }

  private static RowData wide(String id) {
    GenericRowData row = new GenericRowData(121);
    row.setField(120, StringData.fromString(PREFIX + id));
    return row;
  }

  private static RowData typed(int n) {
    TimestampData time = TimestampData.fromEpochMillis(n, 1000);
    return GenericRowData.of(
        n > 0,
        n,
        DecimalData.fromUnscaledLong(n, 10, 2),
        DecimalData.fromBigDecimal(BigDecimal.valueOf(n), 30, 1),
        n / 3f,
        n > 0 ? Double.NaN : -0.0,
        n,
        1500 + n,
        time,
        time,
        new byte[] {(byte) n},
        StringData.fromString("Zoë " + n),
        GenericRowData.of((long) n));
  }

  /** Returns the location of the first file that this makes. */
  private String append(Layout layout, RowData... rows) {
    Transaction change = lake.ensure(NAME, layout).newTransaction();
    layout.applyTo(change);
    TableFiles files = new TableFiles(change.table(), layout.columns());
    Stream.of(rows).forEach(files::append);
    List<DataFile> written = files.finish();
    AppendFiles append = change.newAppend();
    written.forEach(append::appendFile);
    append.commit();
    change.commitTransaction();
    return written.get(0).location();
  }

  private static KeyLookup.Part part(String column, @Nullable Object value) {
    return new KeyLookup.Part(List.of(column), value);
  }

  private Found find(KeyLookup.Part... key) {
    Table stored = lake.load(NAME);
    Watched files = new Watched(stored.io(), new HashSet<>());
    String metadata = ((HasTableOperations) stored).operations().current().metadataFileLocation();
    Table watched =
        new BaseTable(
            new StaticTableOperations(metadata, files, stored.locationProvider()), stored.name());
    List<List<@Nullable Object>> rows =
        KeyLookup.rows(TableSnapshot.head(NAME, watched), List.of(key));
    return new Found(rows, files.opened().stream().filter(f -> f.endsWith(".parquet")).toList());
  }
}
