package dev.refinery.cli.check;

import dev.refinery.cli.terminal.Terminal;
import dev.refinery.ingest.files.MissedFiles;
import dev.refinery.ingest.files.SourceFile;
import dev.refinery.ingest.landing.LandingForecast;
import dev.refinery.ingest.landing.LandingReport;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.scan.ScanForecast;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Lake;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Counts;
import dev.refinery.model.FileInput;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.infer.RejectTally;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.workspace.FileArchive;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * What can be known of the sources without Kafka: from their pins, their tables and their files.
 */
final class Sources {
  private static final RowType NO_COLUMNS = new RowType(List.of());
  private static final int SAMPLE_RECORDS = 1000;

  private final Project project;
  private final Lake lake;
  private final ScanForecast forecast;
  private final Map<String, LandingReport> files = new HashMap<>();
  private final List<String> refusals = new ArrayList<>();
  private final List<Advice> advice = new ArrayList<>();

  /** By source, as a scan may pass over its records more than once. */
  private final Map<String, Advice> pastRejects = new LinkedHashMap<>();

  private final List<String> unseen = new ArrayList<>();
  private final Set<String> empty = new HashSet<>();

  Sources(Project project, Lake lake, Problems problems, Terminal terminal) {
    this.project = project;
    this.lake = lake;
    forecast = new ScanForecast(lake, project.name());
    for (Source source : project.sources()) {
      terminal.activity("Reading the new files of " + source.name());
      boolean inDoubt = problems.inDoubt(source.name());
      try {
        add(source, inDoubt);
      } catch (RefineryException e) {
        if (!inDoubt) {
          problems.add(e);
        }
        forecast.assume(source, unpinnedColumns(source), false);
        source.tableNames().forEach(problems::doubt);
      }
      // Only its database knows its key.
      if (source.postgres() != null && !source.keyed()) {
        source.tableNames().forEach(problems::doubt);
      }
    }
  }

  /** They let misspelt names be found although a pin cannot be used. */
  private RowType unpinnedColumns(Source source) {
    Source unpinned =
        Source.plain(
            source.name(), source.place(), source.format(), source.files(), List.of(), List.of());
    try {
      return SourceFile.columns(project, unpinned, NO_COLUMNS, SAMPLE_RECORDS);
    } catch (RefineryException reportedAlready) {
      return NO_COLUMNS;
    }
  }

  private void add(Source source, boolean inDoubt) {
    FileInput input = source.files();
    if (input == null || input.path().isEmpty()) {
      if (!forecast.add(source, inference -> addPastRejects(source, inference), List.of())) {
        unseen.add(source.name());
      }
      return;
    }
    LandingForecast found =
        new LandingForecast(
            project, source, input, new FileArchive(lake, project.name(), source, null));
    LandingReport report = found.report();
    files.put(source.name(), report);
    advice.addAll(report.advice());
    new MissedFiles(project).advice(source).ifPresent(advice::add);
    report.refusal().filter(unused -> !inDoubt).ifPresent(refusals::add);
    // The records of a dump name schemas that only the registry has.
    boolean readable = !source.format().needsRegistry();
    boolean seen =
        forecast.add(
            source,
            inference -> {
              addPastRejects(source, inference);
              if (readable) {
                found.showTo(inference);
              }
            },
            report.replacing());
    if (!inDoubt) {
      addRejects(source, found.rejects(), report.records());
    }
    if (seen) {
      return;
    }
    empty.addAll(source.tableNames());
    if (!readable && found.anyFile()) {
      unseen.add(source.name());
    } else if (report.refusal().isPresent() || report.records() > 0) {
      // A wrong key or pin rejects every record, which is no reason to blame what names a column.
      List<String> pinned =
          source.pins().stream()
              .flatMap(pin -> Stream.concat(Stream.of(pin.column()), pin.from().stream()))
              .toList();
      forecast.assume(
          source,
          ColumnLayout.withPins(
              source, SchemaInference.withoutPinned(unpinnedColumns(source), pinned)),
          true);
    }
  }

  /** The inference has seen the raw layer, if the source's key or pins have changed. */
  private void addPastRejects(Source source, SchemaInference inference) {
    RejectTally rejects = inference.someRejects();
    long records = RawLayer.offsets(lake, project.name(), source).records();
    if (rejects.count() > source.maxRejects() * records) {
      pastRejects.put(
          source.name(),
          AdviceCode.PAST_REJECTS.of(
              "as it is defined now, %s rejects at least %s of the %s that it has had, such as %s"
                  .formatted(
                      source.name(),
                      Counts.number(rejects.count()),
                      Counts.of(records, "record"),
                      rejects.first().orElseThrow())));
    }
  }

  private void addRejects(Source source, RejectTally rejects, long records) {
    if (rejects.first().isEmpty()) {
      return;
    }
    String message =
        "a run would reject %s of the %s of %s, such as %s"
            .formatted(
                Counts.number(rejects.count()),
                Counts.of(records, "new record"),
                source.name(),
                rejects.first().get());
    if (source.tooManyRejects(rejects.count(), records)) {
      refusals.add(message);
    } else {
      advice.add(AdviceCode.NEW_REJECTS.of(message));
    }
  }

  SchemaScan scan() {
    return forecast.scan();
  }

  Optional<LandingReport> filesOf(Source source) {
    return Optional.ofNullable(files.get(source.name()));
  }

  List<String> refusals() {
    return refusals;
  }

  List<Advice> advice() {
    return Stream.concat(advice.stream(), pastRejects.values().stream()).toList();
  }

  /** Those that may have records in Kafka or in a database, but have had none here. */
  List<String> unseen() {
    return unseen;
  }

  /** Whether this is a table of a source whose files have no rows. */
  boolean isEmpty(String table) {
    return empty.contains(table);
  }
}
