package dev.refinery.job.scan;

import com.google.common.collect.Maps;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.decode.RecordFormats;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.record.Decoded;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** Decodes a range of each partition of a raw table. */
record RawRanges(
    TableSnapshot raw,
    List<PartitionOffset> partitions,
    Source source,
    RowType columns,
    Traits traits) {
  /** Gives each raw row, with what it decodes to, in no order. */
  void decode(
      ToLongFunction<PartitionOffset> from,
      ToLongFunction<PartitionOffset> end,
      BiConsumer<RowData, Decoded> records) {
    Map<Integer, PartitionOffset> byNumber =
        Maps.uniqueIndex(partitions, PartitionOffset::partition);
    Expression ranges = Expressions.alwaysFalse();
    for (PartitionOffset at : partitions) {
      ranges =
          Expressions.or(
              ranges,
              Expressions.and(
                  Expressions.equal(PositionColumns.PARTITION, at.partition()),
                  Expressions.greaterThanOrEqual(PositionColumns.OFFSET, from.applyAsLong(at)),
                  Expressions.lessThan(PositionColumns.OFFSET, end.applyAsLong(at))));
    }
    RawSchemas schemas = new RawSchemas(raw.table());
    RecordDecoder decoder =
        new RecordDecoder(source, columns, traits, RecordFormats.of(source, schemas));
    RowReader reader = raw.reader();
    for (FileScanTask file : raw.files(ranges)) {
      reader.read(
          file,
          row -> {
            PartitionOffset at = byNumber.get(RawRecords.partition(row));
            long offset = RawRecords.offset(row);
            if (at != null && offset >= from.applyAsLong(at) && offset < end.applyAsLong(at)) {
              schemas.select(row);
              records.accept(
                  row,
                  decoder.decode(
                      RawRecords.key(row), RawRecords.value(row), RawRecords.landing(row)));
            }
          });
    }
  }
}
