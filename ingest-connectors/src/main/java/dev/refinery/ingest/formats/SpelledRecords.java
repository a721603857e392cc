package dev.refinery.ingest.formats;

import dev.refinery.model.Advice;
import dev.refinery.schemas.fields.SourceSpellings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/** A text file's records, each with the header that says how the file writes its values. */
record SpelledRecords(FileRecords records, SourceSpellings.Settled settled) implements FileRecords {
  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    ByteBuffer header = settled.header();
    records.forEach(header == null ? action : record -> action.accept(record.spelled(header)));
  }

  @Override
  public List<Advice> advice() {
    return records.advice();
  }

  @Override
  public List<SourceSpellings.Proof> proofs() {
    return settled.proofs();
  }

  @Override
  public boolean provesNewSpelling() {
    return settled.header() != null && !settled.proofs().isEmpty();
  }
}
