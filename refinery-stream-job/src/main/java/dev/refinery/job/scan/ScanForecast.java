package dev.refinery.job.scan;

import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.Replacements;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Source;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.RowType;

/**
 * The {@link SchemaScan} that a run would make, were Kafka to hold only files that have yet to
 * land.
 */
public final class ScanForecast {
  private final Lake lake;
  private final String project;
  private final Map<String, RowType> columns = new LinkedHashMap<>();
  private final Map<String, Traits> traits = new HashMap<>();
  private final Map<String, Replacements> replacements = new HashMap<>();
  private Offsets archived = Offsets.NONE;

  public ScanForecast(Lake lake, String project) {
    this.lake = lake;
    this.project = project;
  }

  /**
   * Infers a source's columns, and returns whether it has had, or is about to have, a record.
   *
   * @param replacing the files among the new records that replace their earlier content
   */
  public boolean add(Source source, Consumer<SchemaInference> newRecords, List<String> replacing) {
    Offsets offsets = RawLayer.offsets(lake, project, source);
    SchemaInference inference =
        SchemaScan.inference(
            lake,
            project,
            source,
            RecordedColumns.of(lake, project, source),
            false,
            new ScannedSchemas(source, null),
            new ScanProgress(ProgressListener.NONE, source.name(), 0, 0),
            newRecords);
    Replacements replaced = new Replacements();
    for (String file : replacing) {
      LandingHeaders first = new LandingHeaders(file, 1L, Encoding.JSON, null).replacing();
      replaced.note(first.headers()::get, 0, offsets.next(source.name(), 0));
    }
    columns.put(source.name(), inference.columns());
    replacements.put(source.name(), replaced);
    archived = archived.max(offsets);
    traits.put(source.name(), inference.traits());
    return inference.sawRow() || offsets.records() > 0;
  }

  /** Takes columns for a source whose records cannot be taken in as things are. */
  public void assume(Source source, RowType assumed, boolean hasRows) {
    columns.put(source.name(), assumed);
    replacements.putIfAbsent(source.name(), new Replacements());
    Traits recorded = RecordedColumns.of(lake, project, source).traits();
    traits.put(source.name(), recorded.withRows(hasRows || recorded.hasRows()));
  }

  public SchemaScan scan() {
    return new SchemaScan(
        columns,
        traits,
        archived,
        archived,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        replacements);
  }
}
