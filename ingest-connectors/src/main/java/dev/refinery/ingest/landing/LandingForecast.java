package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FileGlob;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.schemas.infer.RejectTally;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Landing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the next landing would do with a source's files. The ledger is in Kafka, so this goes by the
 * lake's list.
 */
public final class LandingForecast {
  private final FileInput input;
  private final List<PlannedLanding> toLand = new ArrayList<>();
  private final List<String> remarks = new ArrayList<>();
  private final boolean anyFile;
  private RejectTally rejects = new RejectTally();
  private Optional<String> refusal = Optional.empty();

  /** Reads the files that are new, up to the first that would be refused. */
  public LandingForecast(Project project, Source source, FileInput input, Archive archive) {
    this.input = input;
    List<FoundFile> files;
    try {
      files = new FileGlob(project).find(source, input.path());
    } catch (IOException e) {
      files = List.of();
      refusal = Optional.of(FileGlob.cannotList(source, e));
    }
    anyFile = !files.isEmpty();
    SeenFiles seen = new SeenFiles();
    Map<String, LedgerEntry> entries = anyFile ? entries(files, archive, seen) : Map.of();
    LandingDecider deliveries =
        new LandingDecider(project.folder(), source, input, files, entries, archive, seen);
    for (FoundFile file : files) {
      try {
        Optional<PlannedLanding> delivery = deliveries.of(file, rows -> {});
        delivery.map(PlannedLanding::remarks).ifPresent(remarks::addAll);
        delivery.filter(PlannedLanding::landsAny).ifPresent(toLand::add);
      } catch (Refusal e) {
        refusal = Optional.of(file.name() + " would be refused: " + e.reason());
        break;
      }
    }
    remarks.addAll(deliveries.remarks(!toLand.isEmpty()));
  }

  /** Until the lake has a list, a file with records and a copy there is taken to have landed. */
  private static Map<String, LedgerEntry> entries(
      List<FoundFile> files, Archive archive, SeenFiles seen) {
    KeptList list = new KeptList(archive);
    Map<String, LedgerEntry> entries = list.complete(Map.of());
    for (FoundFile file : list.isEmpty() ? files : List.<FoundFile>of()) {
      try {
        if (entries.containsKey(file.name()) && archive.hasCopy(seen.sha256(file), file.path())) {
          entries.put(file.name(), new LedgerEntry(seen.sha256(file), 0, "", "", 0, false, ""));
        }
      } catch (IOException e) {
        // It is refused when its turn comes.
      }
    }
    return entries;
  }

  /** Shows an inference the records that would land. */
  public void showTo(SchemaInference scan) {
    rejects = new RejectTally();
    try {
      for (PlannedLanding delivery : toLand) {
        delivery.read((record, landing) -> show(record, landing, scan));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void show(FileRecord record, Landing landing, SchemaInference scan) {
    if (input.badRecords() == FileInput.BadRecords.REFUSE) {
      scan.observe(record.key(), record.value(), landing);
      return;
    }
    scan.check(record.key(), record.value(), landing)
        .ifPresent(rejected -> rejects.add(rejected, landing));
  }

  /** The records last shown that cannot be read or do not fit. Rules are not applied. */
  public RejectTally rejects() {
    return rejects;
  }

  /** Whether the source's glob matches anything, new or not. */
  public boolean anyFile() {
    return anyFile;
  }

  public List<String> names() {
    return toLand.stream().map(PlannedLanding::name).toList();
  }

  public long records() {
    return toLand.stream().mapToLong(delivery -> delivery.rows().count()).sum();
  }

  /** Those that would void records of their earlier content. */
  public List<String> replacing() {
    return toLand.stream().filter(PlannedLanding::voidsAny).map(PlannedLanding::name).toList();
  }

  public List<String> remarks() {
    return List.copyOf(remarks);
  }

  public Optional<String> refusal() {
    return refusal;
  }
}
