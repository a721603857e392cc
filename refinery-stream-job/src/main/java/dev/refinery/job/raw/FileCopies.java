package dev.refinery.job.raw;

import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Target;
import dev.refinery.model.Source;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.Table;

/** The copies of landed files, which lie beside their source's raw table. */
public final class FileCopies {
  private FileCopies() {}

  /** Whether {@link #keep} has stored this content under the file's name. */
  public static boolean has(Lake lake, String project, Source source, String sha256, Path file) {
    return lake.find(TableName.raw(project, source.name()))
        .filter(raw -> raw.currentSnapshot() != null)
        .filter(raw -> raw.io().newInputFile(location(raw, sha256, file)).exists())
        .isPresent();
  }

  private static String location(Table raw, String sha256, Path file) {
    String name = file.getFileName().toString().replaceAll("[^\\w.-]", "_");
    return "%s/%s/%s-%s%s"
        .formatted(
            raw.location(),
            Target.LANDED_FILES,
            sha256,
            name.substring(Math.max(0, name.length() - 100)),
            isCompressed(file) ? "" : ".gz");
  }

  private static boolean isCompressed(Path file) {
    return file.getFileName().toString().toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  /** Stores a compressed copy of a landed file, named after its content. */
  public static void keep(Lake lake, String project, Source source, String sha256, Path file) {
    Table table = RawLayer.head(lake, project, source).table();
    String location = location(table, sha256, file);
    try (OutputStream stored =
            new BufferedOutputStream(table.io().newOutputFile(location).createOrOverwrite());
        OutputStream out = isCompressed(file) ? stored : new GZIPOutputStream(stored)) {
      Files.copy(file, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
