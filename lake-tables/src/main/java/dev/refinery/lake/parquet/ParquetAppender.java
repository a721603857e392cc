package dev.refinery.lake.parquet;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileWriter;

/**
 * Writes one file. Iceberg's appender passes each value through some ten layers, which took a fifth
 * of a job's CPU; it remains for tables whose properties ask for something else.
 */
public final class ParquetAppender implements FileAppender<RowData> {
  static final ParquetProperties SETTINGS =
      ParquetProperties.builder().withDictionaryPageSize(32 << 10).build();

  private static final long ROW_GROUP_BYTES = 32L << 20;
  private static final int ROWS_BETWEEN_SIZE_CHECKS = 100;

  private final Schema schema;
  private final MetricsConfig metrics;
  private final ColumnSplit split;
  private final PageCompressor compressor = new PageCompressor();
  private final ParquetFileWriter file;
  private RowGroup group;
  private long flushedBytes;
  private boolean closed;

  public ParquetAppender(Schema schema, RowType columns, MetricsConfig metrics, OutputFile output)
      throws IOException {
    this(
        schema,
        new ColumnSplit(schema, columns, ParquetSchemaUtil.convert(schema, "table")),
        metrics,
        output);
  }

  ParquetAppender(Schema schema, ColumnSplit split, MetricsConfig metrics, OutputFile output)
      throws IOException {
    this.schema = schema;
    this.metrics = metrics;
    this.split = split;
    group = new RowGroup(split, compressor);
    file =
        new ParquetFileWriter(
            new StreamOutputFile(output),
            split.schema,
            ParquetFileWriter.Mode.CREATE,
            ROW_GROUP_BYTES,
            0,
            null,
            SETTINGS);
    file.start();
  }

  /** Whether the table is not encrypted, and has the Parquet settings that it was created with. */
  public static boolean suits(Table table) {
    return table.encryption() instanceof PlaintextEncryptionManager
        && Maps.filterKeys(table.properties(), key -> key.startsWith("write.parquet."))
            .equals(Map.of(TableProperties.PARQUET_COMPRESSION, "zstd"));
  }

  @Override
  public void add(RowData row) {
    group.add(row);
    if (group.rows() % ROWS_BETWEEN_SIZE_CHECKS == 0 && group.bytes() >= ROW_GROUP_BYTES) {
      try {
        group.writeTo(file);
        flushedBytes = file.getPos();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      group = new RowGroup(split, compressor);
    }
  }

  @Override
  public long length() {
    return closed ? flushedBytes : flushedBytes + group.bytes();
  }

  @Override
  public Metrics metrics() {
    return ParquetUtil.footerMetrics(file.getFooter(), split.metrics(), metrics);
  }

  @Override
  public List<Long> splitOffsets() {
    return ParquetUtil.getSplitOffsets(file.getFooter());
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try {
      if (group.rows() > 0) {
        group.writeTo(file);
      }
      file.end(Map.of("iceberg.schema", SchemaParser.toJson(schema)));
      flushedBytes = file.getPos();
    } finally {
      compressor.release();
    }
  }
}
