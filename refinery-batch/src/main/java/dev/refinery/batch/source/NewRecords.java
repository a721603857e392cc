package dev.refinery.batch.source;

import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicExtent;
import dev.refinery.job.kafka.TopicReader;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Source;
import dev.refinery.schemas.registry.RecentAnswers;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/**
 * A copy of one source's records that its raw table lacks, in a scratch table of the same shape.
 *
 * @param schemas by name, the writers' schemas that they name
 */
record NewRecords(TableSnapshot copy, Map<String, String> schemas) {

  /** Copies the records from {@code start} up to {@code end}. */
  static NewRecords copy(
      KafkaAccess kafka, Source source, Offsets start, Offsets end, Lake scratch) {
    TableSnapshot empty = RawLayer.head(scratch, "new", source);
    Table table = empty.table();
    RawSchemas schemas = new RawSchemas(table);
    try (TableFiles files = new TableFiles(table, empty.columns());
        RecentAnswers registry = new RecentAnswers(kafka.registry())) {
      TopicReader.readAll(
          kafka,
          source.topic(),
          new TopicExtent(start, end, List.of()),
          (record, offset, time) -> {
            // A later one may not fit the columns that were found.
            if (offset < end.next(source.name(), record.partition())) {
              RowData row = RawRecords.toRow(record, RawRecords.landing(record), offset, time);
              files.append(schemas.attach(row, source.format(), registry));
            }
          });
      List<DataFile> written = files.finish();
      if (!written.isEmpty()) {
        AppendFiles append = table.newAppend();
        written.forEach(append::appendFile);
        append.commit();
      }
    }
    return new NewRecords(TableSnapshot.head(empty.name(), table), schemas.texts());
  }
}
