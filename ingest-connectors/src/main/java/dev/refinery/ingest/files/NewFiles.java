package dev.refinery.ingest.files;

import dev.refinery.ingest.formats.DiskFile;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.schemas.Landing;
import dev.refinery.schemas.RejectTally;
import dev.refinery.schemas.SchemaInference;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;

/**
 * What the next landing would do with a source's files. The ledger is in Kafka, so this goes by
 * what the raw layer has kept.
 */
public final class NewFiles {
  /** The raw layer of one source. */
  public interface Archive {
    /** Whether it has records of a file of this name. */
    boolean hasRecordsOf(String name);

    boolean hasCopy(String sha256, Path file);

    /** Whether its retention may have taken records or copies. */
    boolean expires();

    /** Whether a run has committed since this time. */
    boolean hasRunSince(Instant time);
  }

  private final FileInput input;
  private final Archive archive;
  private final SchemaInference inference;
  private final List<CheckedFile> toLand = new ArrayList<>();
  private final List<String> changed = new ArrayList<>();
  private final List<String> remarks = new ArrayList<>();
  private final Overtaking overtaking;
  private final boolean anyFile;
  private final boolean keyed;
  private RejectTally rejects = new RejectTally();
  private Optional<String> refusal = Optional.empty();

  /** Reads the files that are new, up to the first that would be refused. */
  public NewFiles(
      Project project, Source source, FileInput input, RowType recorded, Archive archive) {
    this.input = input;
    this.archive = archive;
    keyed = source.keyed();
    overtaking = new Overtaking(source);
    inference = new SchemaInference(source, recorded);
    List<FoundFile> files;
    try {
      files = new FileGlob(project).find(source, input.path());
    } catch (IOException e) {
      files = List.of();
      refusal = Optional.of(FileGlob.cannotList(source, e));
    }
    anyFile = !files.isEmpty();
    for (int i = 0; i < files.size() && refusal.isEmpty(); i++) {
      FoundFile file = files.get(i);
      refusal = check(file).map(why -> file.name() + " would be refused: " + why.reason());
    }
    overtaking.remark().ifPresent(remarks::add);
    inference.advice().forEach(advice -> remarks.add("in " + source.name() + ", " + advice));
  }

  private Optional<Refusal> check(FoundFile file) {
    try {
      if (!add(file)) {
        overtaking.isUnchanged(file.name());
      }
      return Optional.empty();
    } catch (Refusal e) {
      return Optional.of(e);
    } catch (IOException e) {
      return Optional.of(Refusal.of(e, input));
    }
  }

  /** Returns whether it would land. */
  private boolean add(FoundFile file) throws IOException {
    boolean known = archive.hasRecordsOf(file.name());
    // The ledger knows a zipped file by its content, and outlasts the raw layer's retention.
    boolean rezipped = known && new DiskFile(file.path()).isZipped();
    if ((rezipped || (!known && archive.expires()))
        && archive.hasRunSince(file.modified().toInstant())) {
      return false;
    }
    String sha256 = file.sha256();
    boolean copied = archive.hasCopy(sha256, file.path());
    if (known
        && (copied || (archive.expires() && archive.hasRunSince(file.modified().toInstant())))) {
      return false;
    } else if (rezipped) {
      remarks.add(
          file.name() + " has changed. If it was only zipped again, a run leaves it alone.");
    } else if (known && input.redelivery() == FileInput.Redelivery.REFUSE) {
      throw Refusal.ofRedelivery();
    }
    CheckedFile checked = CheckedFile.check(file, sha256, input, inference, rows -> {});
    if (checked.rows() == 0 && copied) {
      return false;
    }
    toLand.add(checked);
    remarks.addAll(checked.remarks());
    if (known) {
      changed.add(file.name());
      overtaking.landsAgain(file.name());
    }
    if (known && keyed && input.redelivery() == FileInput.Redelivery.APPEND) {
      remarks.add(checked.remarkOnAppending());
    }
    return true;
  }

  /** Shows an inference the records that would land. */
  public void showTo(SchemaInference survey) {
    rejects = new RejectTally();
    try {
      for (CheckedFile checked : toLand) {
        checked.read((record, landing) -> show(record, landing, survey));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void show(FileRecord record, Landing landing, SchemaInference survey) {
    if (input.badRecords() == FileInput.BadRecords.REFUSE) {
      survey.observe(record.key(), record.value(), landing);
      return;
    }
    survey
        .check(record.key(), record.value(), landing)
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
    return toLand.stream().map(checked -> checked.file().name()).toList();
  }

  public long records() {
    return toLand.stream().mapToLong(CheckedFile::rows).sum();
  }

  /** Those that would take the place of their earlier content. */
  public List<String> replacing() {
    return input.redelivery() == FileInput.Redelivery.REPLACE ? List.copyOf(changed) : List.of();
  }

  public List<String> remarks() {
    return List.copyOf(remarks);
  }

  public Optional<String> refusal() {
    return refusal;
  }
}
