package dev.refinery.job.scan;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.raw.RawSchemas;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.schemas.record.WriterSchemas;
import dev.refinery.schemas.registry.RecentAnswers;
import dev.refinery.schemas.registry.RegistryAccess;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The writers' schemas during a schema scan of one source: the raw layer's for archived records,
 * and the registry's for new ones and for those that were archived under a format without schemas.
 */
final class ScannedSchemas implements WriterSchemas, AutoCloseable {
  /** Fewer records with unknown ids than this are strays, and say nothing about the registry. */
  private static final int TELLING_RECORDS = 100;

  private final Source source;
  private final @Nullable RecentAnswers registry;
  private @Nullable RawSchemas archived;
  private long asked;
  private boolean anyKnown;

  /** Without a registry, only archived records can be read, and nothing is written. */
  ScannedSchemas(Source source, @Nullable RegistryAccess registry) {
    this.source = source;
    this.registry = registry == null ? null : new RecentAnswers(registry);
  }

  void forEachArchived(TableSnapshot raw, Consumer<RowData> records) {
    RawSchemas schemas = new RawSchemas(raw.table());
    archived = schemas;
    raw.forEach(
        record -> {
          schemas.select(record);
          records.accept(record);
        });
    archived = null;
    requireRightRegistry();
    schemas.commitAdopted();
  }

  @Override
  public @Nullable String find(Part part, int id) {
    if (registry == null || (archived != null && archived.isSettled(part, id))) {
      return requireNonNull(archived).find(part, id);
    }
    String text = registry.find(id);
    asked++;
    anyKnown |= text != null;
    if (archived != null) {
      archived.adopt(id, text);
    }
    return text;
  }

  /**
   * An unknown id rejects its record until a rebuild, which a wrong address must not do to a topic.
   */
  void requireRightRegistry() {
    if (asked >= TELLING_RECORDS && !anyKnown && source.maxRejects() < 1) {
      throw RefineryException.unavailable(
          ("The schema registry has none of the Avro schemas that the records of %s name, so the"
                  + " records were left as they are. Give the profile the `registry` that their"
                  + " producers use; or, to reject them, set the source's max_rejects to 100%%.")
              .formatted(source.name()),
          null);
    }
  }

  @Override
  public void close() {
    if (registry != null) {
      registry.close();
    }
  }
}
