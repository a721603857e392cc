package dev.refinery.job.scan;

import com.google.common.collect.Sets;
import dev.refinery.job.kafka.Gap;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.LostDeletes;
import dev.refinery.job.kafka.TopicExtent;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.job.kafka.TopicReader;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.Replacements;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.schemas.decode.RecordFormats;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.LandingHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * What a look at the records that are not in the raw layer yet has found.
 *
 * @param columns by source, data columns that fit every record up to {@code end}
 * @param traits by source, what else those records show
 * @param start where the job goes on reading
 * @param end the topics' ends, with the number of records before them
 * @param gaps those that reading goes on past
 * @param halting those that have not been accepted. Their sources are not read.
 * @param news a sentence for each change of a source's recorded columns that a user should know of
 * @param replacements by source, those among the new records
 */
public record SchemaScan(
    Map<String, RowType> columns,
    Map<String, Traits> traits,
    Offsets start,
    Offsets end,
    List<Gap> gaps,
    List<Gap> halting,
    List<String> news,
    List<Advice> advice,
    Map<String, Replacements> replacements) {
  /**
   * Reads every source's new records.
   *
   * @param thorough reads the raw layer too, even where the recorded columns should fit it, and all
   *     of a compacted topic
   */
  public static SchemaScan of(
      Project project,
      Lake lake,
      KafkaAccess kafka,
      boolean thorough,
      boolean acceptGaps,
      ProgressListener listener) {
    Map<String, RowType> columns = new LinkedHashMap<>();
    Map<String, Traits> traits = new HashMap<>();
    Offsets start = Offsets.NONE;
    Offsets end = Offsets.NONE;
    List<Gap> gaps = new ArrayList<>();
    List<Gap> halting = new ArrayList<>();
    List<String> news = new ArrayList<>();
    List<Advice> advice = new ArrayList<>();
    Map<String, Replacements> replacements = new HashMap<>();
    try (TopicInspector topics = new TopicInspector(kafka)) {
      for (Source source : project.sources()) {
        RecordedColumns recorded = RecordedColumns.of(lake, project.name(), source);
        Set<RowType.RowField> known = Set.copyOf(recorded.columns().getFields());
        Offsets archived = RawLayer.offsets(lake, project.name(), source);
        TopicExtent found = topics.extent(source, archived);
        List<Gap> lost =
            Stream.concat(
                    found.gaps().stream(),
                    new LostDeletes(lake, project.name(), source, archived)
                        .find(kafka, thorough).stream())
                .toList();
        (acceptGaps ? gaps : halting).addAll(lost);
        TopicExtent extent =
            acceptGaps || lost.isEmpty() ? found : new TopicExtent(archived, archived, lost);
        start = start.max(archived).max(extent.start());
        Replacements replaced = new Replacements();
        replacements.put(source.name(), replaced);
        ScanProgress progress =
            new ScanProgress(listener, source.name(), archived.records(), extent.length());
        SchemaInference inference;
        try (ScannedSchemas schemas = new ScannedSchemas(source, kafka.registry())) {
          List<Offsets> reached = new ArrayList<>();
          inference =
              inference(
                  lake,
                  project.name(),
                  source,
                  recorded,
                  thorough,
                  schemas,
                  progress,
                  pass -> reached.add(read(kafka, source, extent, pass, replaced, progress)));
          end = end.max(archived).max(reached.get(reached.size() - 1));
          schemas.requireRightRegistry();
        }
        columns.put(source.name(), inference.columns());
        Traits shown = inference.traits();
        traits.put(source.name(), shown);
        Set<String> cut = Sets.difference(shown.cut(), recorded.traits().cut());
        if (!cut.isEmpty()) {
          advice.add(
              AdviceCode.FINE_TIMES.of(
                  "%s has times finer than a microsecond in %s. The further digits stay in %s."
                      .formatted(
                          source.name(),
                          String.join(", ", cut),
                          TableName.raw(project.name(), source.name()))));
        }
        List<String> changed =
            inference.columns().getFields().stream()
                .filter(field -> !known.contains(field))
                .map(RowType.RowField::getName)
                .toList();
        if (recorded.complete() && !changed.isEmpty()) {
          news.add(
              source.name() + " has new or wider columns: " + String.join(", ", changed) + ".");
        }
      }
    }
    return new SchemaScan(columns, traits, start, end, gaps, halting, news, advice, replacements);
  }

  /** Whether the source has a gap, or its topic lost its beginning before any of it was read. */
  public boolean missesRecordsOf(String source) {
    return gaps.stream().anyMatch(gap -> gap.resumed().source().equals(source))
        || (halting.stream().noneMatch(gap -> gap.resumed().source().equals(source))
            && start.of(source).partitions().stream()
                .anyMatch(offset -> offset.records() == 0 && offset.nextOffset() > 0));
  }

  /** The columns that fit what the raw layer holds, without a look at Kafka. */
  public static SchemaScan archived(Project project, Lake lake) {
    ScanForecast forecast = new ScanForecast(lake, project.name());
    for (Source source : project.sources()) {
      forecast.add(source, inference -> {}, List.of());
    }
    return forecast.scan();
  }

  static SchemaInference inference(
      Lake lake,
      String project,
      Source source,
      RecordedColumns recorded,
      boolean thorough,
      ScannedSchemas schemas,
      ScanProgress progress,
      Consumer<SchemaInference> newRecords) {
    TableName name = TableName.raw(project, source.name());
    Optional<TableSnapshot> raw =
        thorough || !recorded.complete() ? TableSnapshot.find(lake, name) : Optional.empty();
    return recorded
        .withExpiredTraits(lake, project, source)
        .inference(source, RecordFormats.of(source, schemas))
        .settle(
            inference -> {
              progress.startPass(raw.isPresent());
              raw.ifPresent(
                  archived ->
                      schemas.forEachArchived(
                          archived,
                          row -> {
                            inference.observe(
                                RawRecords.key(row),
                                RawRecords.value(row),
                                RawRecords.landing(row));
                            progress.countRecord();
                          }));
              newRecords.accept(inference);
            });
  }

  private static Offsets read(
      KafkaAccess kafka,
      Source source,
      TopicExtent extent,
      SchemaInference inference,
      Replacements replaced,
      ScanProgress progress) {
    return TopicReader.readAll(
        kafka,
        source.topic(),
        extent,
        (record, offset, time) -> {
          LandingHeaders landing = RawRecords.landing(record);
          inference.observe(record.key(), record.value(), landing);
          if (landing.replaces()) {
            replaced.note(RawRecords.headers(record), record.partition(), offset);
          }
          progress.countRecord();
        });
  }
}
