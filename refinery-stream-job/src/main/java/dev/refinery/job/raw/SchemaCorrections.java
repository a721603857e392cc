package dev.refinery.job.raw;

import com.google.common.collect.Maps;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.schemas.decode.avro.WireFormat;
import dev.refinery.schemas.record.WriterSchemas;
import dev.refinery.schemas.registry.RecentAnswers;
import dev.refinery.schemas.registry.RegistryAccess;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Table;

/**
 * The schemas that a rebuild has found for archived records which had none, or only one that could
 * not read them, because the registry was the wrong one or had lost it. Raw records never change,
 * so these are a property of their table.
 */
public final class SchemaCorrections {

  /**
   * Records that give {@code id} the schema named {@code was} are read with {@code now}.
   *
   * @param archived it covers only these records; a registry has been asked about later ones
   * @param epoch of the last commit, until whose end the tables do not show the correction
   */
  record Correction(int id, String was, String now, List<PartitionOffset> archived, String epoch) {
    boolean covers(RowData record) {
      return archived.stream()
          .anyMatch(
              end ->
                  end.partition() == RawRecords.partition(record)
                      && RawRecords.offset(record) < end.nextOffset());
    }
  }

  private record Answer(int id, String name) {}

  private SchemaCorrections() {}

  /** Oldest first. */
  static List<Correction> of(Table raw) {
    return Json.listProperty(raw, TableProperty.CORRECTED_SCHEMAS, Correction[].class);
  }

  /** Whether the rebuild that found one has yet to commit. Any run then has to do it instead. */
  public static boolean arePending(Lake lake, String project, Source source) {
    return source.format().needsRegistry()
        && lake.find(TableName.raw(project, source.name())).stream()
            .flatMap(raw -> of(raw).stream())
            .anyMatch(correction -> correction.epoch().equals(epoch(lake, project)));
  }

  /** Asks about the schemas that the raw table lacks, if any, and says which it has got. */
  public static Optional<String> seek(
      Lake lake, String project, Source source, RegistryAccess access, Consumer<Advice> advice) {
    if (!source.format().needsRegistry()) {
      return Optional.empty();
    }
    TableSnapshot raw = RawLayer.head(lake, project, source);
    // Such a source cannot be derived again.
    if (!ExpiredRecords.of(raw.table()).isEmpty()) {
      return Optional.empty();
    }
    RawSchemas schemas = new RawSchemas(raw.table());
    List<Answer> useless = useless(raw, schemas, source);
    List<PartitionOffset> archived = RawLayer.offsets(lake, project, source).partitions();
    List<Correction> found = new ArrayList<>();
    try (RecentAnswers registry = new RecentAnswers(access)) {
      for (Answer answer : useless) {
        String text = registry.find(answer.id());
        String name = text == null ? answer.name() : schemas.keep(text).toString();
        if (!name.equals(answer.name())) {
          found.add(
              new Correction(answer.id(), answer.name(), name, archived, epoch(lake, project)));
        }
      }
    } catch (RefineryException away) {
      if (!away.mayPass()) {
        throw away;
      }
      advice.accept(
          AdviceCode.REGISTRY_AWAY.of(
              "the schema registry did not answer, so the records of %s that name the schemas %s stay rejected. Rebuild again when it does."
                  .formatted(source.name(), useless.stream().map(Answer::id).distinct().toList())));
      return Optional.empty();
    }
    if (found.isEmpty()) {
      return Optional.empty();
    }
    List<Correction> all = Stream.concat(of(raw.table()).stream(), found.stream()).toList();
    Json.setProperty(raw.table(), TableProperty.CORRECTED_SCHEMAS, all);
    return Optional.of(
        "The registry now has the schemas %s, which rejected records of %s name."
            .formatted(found.stream().map(Correction::id).distinct().toList(), source.name()));
  }

  /** The answers under which no record can be read. Replacing one of those changes no row. */
  private static List<Answer> useless(TableSnapshot raw, RawSchemas schemas, Source source) {
    WireFormat wire = new WireFormat(source, schemas);
    Map<Answer, Boolean> useful = new LinkedHashMap<>();
    raw.forEach(
        record -> {
          schemas.select(record);
          for (WriterSchemas.Part part : WriterSchemas.Part.values()) {
            byte[] bytes = RawSchemas.framed(record, part, source.format());
            String name = bytes == null ? null : schemas.name(part, WireFormat.schemaId(bytes));
            if (bytes != null && name != null) {
              useful.compute(
                  new Answer(WireFormat.schemaId(bytes), name),
                  (answer, known) -> Boolean.TRUE.equals(known) || wire.canRead(part, bytes));
            }
          }
        });
    return List.copyOf(Maps.filterValues(useful, reads -> !reads).keySet());
  }

  private static String epoch(Lake lake, String project) {
    return CommitLog.last(lake, TableName.commits(project)).map(Commit::epoch).orElse("");
  }
}
