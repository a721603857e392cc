package dev.refinery.workspace;

import dev.refinery.ingest.landing.Archive;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicExtent;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.job.kafka.TopicReader;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.raw.FileCopies;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.Replacements;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.schemas.decode.RecordFormats;
import dev.refinery.schemas.fields.SourceSpellings.Proof;
import dev.refinery.schemas.infer.SchemaInference;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * What a source has had from files, as its raw layer and its topic tell.
 *
 * @param kafka null to go by the raw layer alone
 */
public record FileArchive(Lake lake, String project, Source source, @Nullable KafkaAccess kafka)
    implements Archive {
  /** Where files land. */
  private static final int PARTITION = 0;

  @Override
  public RowType columns() {
    return RecordedColumns.of(lake, project, source).columns();
  }

  @Override
  public SchemaInference inference() {
    return RecordedColumns.of(lake, project, source).inference(source, RecordFormats.of(source));
  }

  @Override
  public Extent extent() {
    Offsets archived = RawLayer.offsets(lake, project, source);
    TopicExtent topic = unread(archived);
    return new Extent(
        next(archived),
        next(topic.end()),
        next(topic.start()) > next(archived) || !topic.gaps().isEmpty());
  }

  private long next(Offsets offsets) {
    return offsets.next(source.name(), PARTITION);
  }

  private TopicExtent unread(Offsets archived) {
    if (kafka == null) {
      return new TopicExtent(archived, archived, List.of());
    }
    try (TopicInspector topics = new TopicInspector(kafka)) {
      TopicExtent all = topics.extent(source, archived);
      return new TopicExtent(ofFiles(all.start()), ofFiles(all.end()), all.gaps());
    }
  }

  private Offsets ofFiles(Offsets offsets) {
    return new Offsets(offsets.find(source.name(), PARTITION).stream().toList());
  }

  private Optional<TableSnapshot> raw() {
    return TableSnapshot.find(lake, TableName.raw(project, source.name()));
  }

  @Override
  public boolean hasExpired() {
    return raw().filter(raw -> ExpiredRecords.of(raw.table()).has(PARTITION, 0)).isPresent();
  }

  @Override
  public void forEach(long from, @Nullable Set<String> files, Consumer<Landed> action) {
    // A running job may archive more meanwhile, so the offsets say which place a record is read in.
    Offsets archived = RawLayer.offsets(lake, project, source);
    Consumer<Landed> ifWanted =
        record -> {
          if (record.offset() >= from && (files == null || files.contains(record.file()))) {
            action.accept(record);
          }
        };
    Expression wanted =
        Expressions.and(
            Expressions.equal(PositionColumns.PARTITION, PARTITION),
            Expressions.greaterThanOrEqual(PositionColumns.OFFSET, from),
            files == null
                ? Expressions.notNull(PositionColumns.FILE)
                : Expressions.in(PositionColumns.FILE, files));
    raw().ifPresent(raw -> forEachArchived(raw, wanted, next(archived), ifWanted));
    forEachUnread(archived, ifWanted);
  }

  private static void forEachArchived(
      TableSnapshot raw, Expression wanted, long end, Consumer<Landed> action) {
    RowReader reader = raw.reader(RawRecords.COLUMNS.getFieldNames());
    int file = RawRecords.COLUMNS.getFieldIndex(PositionColumns.FILE);
    Consumer<RowData> ifOfFile =
        row -> {
          long offset = RawRecords.offset(row);
          if (!row.isNullAt(file) && RawRecords.partition(row) == PARTITION && offset < end) {
            action.accept(
                new Landed(
                    row.getString(file).toString(),
                    offset,
                    RawRecords.key(row),
                    RawRecords.value(row),
                    RawRecords.headers(row)));
          }
        };
    raw.files(wanted).forEach(task -> reader.read(task, ifOfFile));
  }

  private void forEachUnread(Offsets archived, Consumer<Landed> action) {
    if (kafka != null) {
      TopicReader.readAll(
          kafka,
          source.topic(),
          unread(archived),
          (record, offset, time) -> {
            String file = RawRecords.landing(record).file();
            if (file != null) {
              action.accept(
                  new Landed(
                      file, offset, record.key(), record.value(), RawRecords.headers(record)));
            }
          });
    }
  }

  @Override
  public Predicate<Landed> current() {
    Offsets archived = RawLayer.offsets(lake, project, source);
    Replacements all = raw().map(Replacements::archived).orElseGet(Replacements::new);
    forEachUnread(archived, record -> all.note(record.headers(), PARTITION, record.offset()));
    return record ->
        all.keeps(PARTITION, record.file(), record.offset(), record.landing().row() == null);
  }

  @Override
  public void keepCopy(String sha256, Path file) {
    FileCopies.keep(lake, project, source, sha256, file);
  }

  @Override
  public void dropCopy(String sha256, Path file) {
    FileCopies.drop(lake, project, source, sha256, file);
  }

  @Override
  public boolean hasCopy(String sha256, Path file) {
    return FileCopies.has(lake, project, source, sha256, file);
  }

  @Override
  public InputStream openCopy(String sha256, Path file) throws IOException {
    return FileCopies.open(lake, project, source, sha256, file);
  }

  @Override
  public Optional<byte[]> list() {
    return FileCopies.list(lake, project, source);
  }

  @Override
  public void keepList(byte[] list) {
    FileCopies.keepList(lake, project, source, list);
  }

  @Override
  public List<Proof> proofs() {
    return lake.find(TableName.raw(project, source.name()))
        .map(raw -> Json.listProperty(raw, TableProperty.SPELLINGS, Proof[].class))
        .orElse(List.of());
  }

  @Override
  public void keepProofs(List<Proof> proofs) {
    if (!proofs.isEmpty()) {
      Proof[] all =
          Stream.concat(proofs().stream(), proofs.stream()).distinct().toArray(Proof[]::new);
      // As a property of the raw table, they outlast its records and the topic.
      Json.setProperty(
          lake.load(TableName.raw(project, source.name())), TableProperty.SPELLINGS, all);
    }
  }
}
