package dev.refinery.bench.spark;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** Scans an Iceberg table and a compacted copy of it in turns, and notes the CPU of each scan. */
public final class TimedScan {
  private static final String COPY = "lake.bench.compacted";
  private static final int FIRST_SCANS = 5;
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private TimedScan() {}

  /**
   * Takes the table's metadata file, the number of rounds, a folder, and the copy's properties as
   * {@code key=value}. As many rounds again warm up. Writes {@code scans.txt} in the folder, with a
   * line for each round: the CPU seconds of the table and of the copy.
   */
  public static void main(String[] arguments) throws Exception {
    int rounds = Integer.parseInt(arguments[1]);
    try (SparkSession spark = LocalSpark.start(arguments[2])) {
      // Otherwise the copy could answer from its metadata.
      spark.conf().set("spark.sql.iceberg.aggregate-push-down.enabled", false);
      Dataset<Row> table = spark.read().format("iceberg").load(arguments[0]);
      CreateTableWriter<Row> writer = table.coalesce(1).writeTo(COPY).using("iceberg");
      for (String property : List.of(arguments).subList(3, arguments.length)) {
        String[] parts = property.split("=", 2);
        writer = writer.tableProperty(parts[0], parts[1]);
      }
      writer.create();
      Dataset<Row> copy = spark.table(COPY);
      Row totals = scan(copy);
      for (int i = 0; i < FIRST_SCANS; i++) {
        scan(copy);
      }
      List<String> lines = new ArrayList<>();
      for (int i = 0; i < 2 * rounds; i++) {
        lines.add(cpuSeconds(table, totals) + " " + cpuSeconds(copy, totals));
      }
      Files.write(Path.of(arguments[2], "scans.txt"), lines.subList(rounds, lines.size()));
    }
  }

  private static double cpuSeconds(Dataset<Row> table, Row expected) {
    long start = SYSTEM.getProcessCpuTime();
    Row totals = scan(table);
    long end = SYSTEM.getProcessCpuTime();
    if (!totals.equals(expected)) {
      throw new IllegalStateException("A scan gave " + totals + ", not " + expected);
    }
    return (end - start) / 1e9;
  }

  private static Row scan(Dataset<Row> table) {
    return table
        .selectExpr(
            Arrays.stream(table.schema().fields()).map(TimedScan::total).toArray(String[]::new))
        .collectAsList()
        .get(0);
  }

  /** Reads every value at the least cost, so that the aggregate does not hide the scan. */
  private static String total(StructField column) {
    return (column.dataType().equals(DataTypes.StringType)
            ? "SUM(octet_length(`%s`))"
            : "MAX(`%s`)")
        .formatted(column.name());
  }
}
