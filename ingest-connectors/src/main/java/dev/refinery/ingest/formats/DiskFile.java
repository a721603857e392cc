package dev.refinery.ingest.formats;

import dev.refinery.model.FileInput.Format;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.FilenameUtils;

/** A file on disk, whose name tells whether it is zipped and, by default, its format. */
public record DiskFile(Path path) {
  private static final int BUFFER_BYTES = 1 << 16;

  public boolean isZipped() {
    return name().endsWith(".gz");
  }

  /** The format that its extension stands for. */
  public Optional<Format> format() {
    return Optional.ofNullable(
        switch (extension()) {
          case "csv" -> Format.CSV;
          case "tsv" -> Format.TSV;
          case "json", "jsonl", "ndjson" -> Format.JSON;
          case "xml" -> Format.XML;
          case "avro" -> Format.AVRO;
          case "parquet" -> Format.PARQUET;
          case "log" -> Format.LINES;
          default -> null;
        });
  }

  public InputStream unzipped() throws IOException {
    InputStream stored = Files.newInputStream(path);
    try {
      return isZipped() ? new GZIPInputStream(stored, BUFFER_BYTES) : stored;
    } catch (IOException e) {
      stored.close();
      throw e;
    }
  }

  /** In lower case, and without {@code .gz}. */
  String extension() {
    return FilenameUtils.getExtension(name().replaceFirst("\\.gz$", ""));
  }

  private String name() {
    return path.toString().toLowerCase(Locale.ROOT);
  }
}
