package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FileGlob;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.schemas.infer.RejectTally;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What the next landing would do with a source's files. The ledger is in Kafka, so this goes by the
 * lake's list.
 */
public final class LandingForecast {
  private final FileInput input;
  private final List<PlannedLanding> landings = new ArrayList<>();
  private final LandingReport report;
  private final boolean anyFile;
  private RejectTally rejects = new RejectTally();

  /** Reads the files that are new, up to the first that would be refused. */
  public LandingForecast(Project project, Source source, FileInput input, Archive archive) {
    this.input = input;
    List<FoundFile> files = List.of();
    LandingReport outcome;
    try {
      files = new FileGlob(project).find(source, input.path());
      outcome = files.isEmpty() ? LandingReport.NOTHING : decide(project, source, files, archive);
    } catch (IOException e) {
      outcome = LandingReport.cannotList(source, e);
    }
    anyFile = !files.isEmpty();
    report = outcome;
  }

  private LandingReport decide(
      Project project, Source source, List<FoundFile> files, Archive archive) {
    SeenFiles seen = new SeenFiles();
    Map<String, LedgerEntry> entries = new KeptList(archive).estimate(Map.of(), files, seen);
    LandingDecider decider =
        new LandingDecider(
            project.folder(), source, files, entries, archive, seen, LandingDecider.Limits.NONE);
    LandingReport.Builder outcome = new LandingReport.Builder(decider);
    for (FoundFile file : files) {
      Decision decision = decider.decide(file, rows -> {});
      if (decision instanceof PlannedLanding landing) {
        landings.add(landing);
        outcome.add(landing);
      } else if (decision.holdsBackLaterFiles()) {
        outcome.stopAt(decision);
        break;
      }
    }
    return outcome.build("would be refused");
  }

  public LandingReport report() {
    return report;
  }

  /** Shows an inference the records that would land. */
  public void showTo(SchemaInference scan) {
    rejects = new RejectTally();
    try {
      for (PlannedLanding planned : landings) {
        planned.read((record, landing) -> show(record, landing, scan));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void show(FileRecord record, LandingHeaders landing, SchemaInference scan) {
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
}
