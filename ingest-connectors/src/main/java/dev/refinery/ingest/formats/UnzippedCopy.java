package dev.refinery.ingest.formats;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;

/** A zipped file whose reader has to seek, and so gets a scratch copy for each reading. */
record UnzippedCopy(DiskFile file, Function<Path, FileRecords> reader) implements FileRecords {
  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    Path copy = Files.createTempFile("refinery-", ".unzipped");
    try {
      try (InputStream in = file.unzipped();
          OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      reader.apply(copy).forEach(action);
    } finally {
      Files.deleteIfExists(copy);
    }
  }
}
