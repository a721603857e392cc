package dev.refinery.lake.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.TestLake;
import dev.refinery.lake.files.StoredFile;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.lake.read.RowReader;
import dev.refinery.rows.RowValues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg's own writer and reader are the oracle. */
class ParquetAppenderTest {
  private static final RowType COLUMNS =
      TestLake.columns(
          """
          i INT, l BIGINT, `a day` DATE, narrow DECIMAL(9, 2), wide DECIMAL(18, 6), t TIMESTAMP(6),
          z TIMESTAMP_LTZ(6), d DOUBLE, s STRING, tags ARRAY<STRING>, b BYTES
          """);

  @TempDir Path folder;

  private Lake lake;

  @BeforeEach
  void open() {
    lake = TestLake.in(folder);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  /** The dictionary holds, overflows on a later page, or is never worth it; pages can be empty. */
  @ParameterizedTest
  @CsvSource({
    "1, 1, 0, 0",
    "9, 1, 0, 0",
    "9, 3, 0, 9",
    "1001, 300, 0, 0",
    "20000, 2, 0, 17000",
    "40000, 5, 100, 33000",
    "40000, 9000, 0, 0",
    "20000, 1000000000, 0, 0"
  })
  void aFileHasTheRowsAndStatisticsOfIcebergsOwn(
      int count, int distinct, int nullFrom, int nullTo) {
    Random random = new Random(count + distinct);
    List<RowData> rows = new ArrayList<>();
    for (int at = 0; at < count; at++) {
      GenericRowData row = new GenericRowData(COLUMNS.getFieldCount());
      for (int i = 0; i < row.getArity() && (at < nullFrom || at >= nullTo); i++) {
        long number = random.nextInt((int) (1 + (long) distinct * at / count)) - distinct / 4;
        row.setField(i, i % 2 == 0 && random.nextInt(9) == 0 ? null : value(i, number));
      }
      rows.add(row);
    }
    assertSameAsIcebergs(rows);
  }

  @Test
  void largeValuesFillSeveralRowGroups() {
    Random random = new Random(1);
    List<RowData> rows = new ArrayList<>();
    for (int at = 0; at < 450; at++) {
      byte[] noise = new byte[100_000];
      random.nextBytes(noise);
      rows.add(GenericRowData.of(at % 2, 7L, null, null, null, null, null, 1.0, null, null, noise));
    }
    assertThat(assertSameAsIcebergs(rows).splitOffsets()).hasSize(2);
  }

  private DataFile assertSameAsIcebergs(List<RowData> rows) {
    Table own = lake.ensure(TableName.phaseOne("shop", "own"), Layout.unpartitioned(COLUMNS));
    Table stock = lake.ensure(TableName.phaseOne("shop", "stock"), Layout.unpartitioned(COLUMNS));
    stock.updateProperties().set(TableProperties.PARQUET_COMPRESSION_LEVEL, "1").commit();
    assertThat(List.of(own, stock)).map(ParquetAppender::suits).containsExactly(true, false);

    DataFile file = write(own, rows);
    assertThat(file)
        .extracting(ParquetAppenderTest::statistics)
        .isEqualTo(statistics(write(stock, rows)));
    assertThat(file.fileSizeInBytes())
        .isEqualTo(own.io().newInputFile(file.location()).getLength());

    Function<RowData, List<Object>> values = RowValues.converter(COLUMNS);
    Iterator<RowData> expected = rows.iterator();
    new RowReader(own, own.schema())
        .read(
            new StoredFile(file, List.of()).task(own),
            row ->
                assertThat(values.apply(row).toArray())
                    .isEqualTo(values.apply(expected.next()).toArray()));
    assertThat(expected).isExhausted();
    return file;
  }

  private static List<Object> statistics(DataFile file) {
    return Arrays.asList(
        file.recordCount(),
        file.valueCounts(),
        file.nullValueCounts(),
        file.nanValueCounts(),
        file.lowerBounds(),
        file.upperBounds());
  }

  private static DataFile write(Table table, List<RowData> rows) {
    try (TableFiles files = new TableFiles(table, COLUMNS)) {
      rows.forEach(files::append);
      return Iterables.getOnlyElement(files.finish());
    }
  }

  private static Object value(int column, long number) {
    String text = List.of("", "\0", "é", "a long shared start ").get((int) (number & 3));
    StringData string = StringData.fromString(text + (Math.abs(number) < 4 ? "" : number));
    LogicalType type = COLUMNS.getTypeAt(column);
    return switch (type.getTypeRoot()) {
      case INTEGER, DATE -> Integer.valueOf((int) number);
      case BIGINT -> Long.valueOf(number * 0x0123_4567_89ab_cdefL);
      case DECIMAL ->
          DecimalData.fromUnscaledLong(
              number, ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
      case DOUBLE -> Double.valueOf(number == 2 ? Double.NaN : number);
      case VARCHAR -> string;
      case VARBINARY -> string.toBytes();
      case ARRAY -> new GenericArrayData(new Object[] {string, null});
      default -> TimestampData.fromEpochMillis(number * 999, 1000 * (int) (number & 7));
    };
  }
}
