package dev.refinery.ingest.formats;

import dev.refinery.model.FileInput.Format;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.FilenameUtils;

/** A file on disk, whose name tells whether it is zipped and, by default, its format. */
public record DiskFile(Path path) {
  public static final Set<String> JSON_EXTENSIONS = Set.of("json", "jsonl", "ndjson");

  private static final int BUFFER_BYTES = 1 << 16;

  public boolean isZipped() {
    return name().endsWith(".gz");
  }

  /** The format that its extension stands for. */
  public Optional<Format> format() {
    String extension = extension();
    if (JSON_EXTENSIONS.contains(extension)) {
      return Optional.of(Format.JSON);
    }
    return Optional.ofNullable(
        switch (extension) {
          case "csv" -> Format.CSV;
          case "tsv" -> Format.TSV;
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
