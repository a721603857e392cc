package dev.refinery.job.raw;

import dev.refinery.lake.KeptFiles;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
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

/** The copies of landed files, which are kept with their source's raw table. */
public final class FileCopies {
  private FileCopies() {}

  /** Whether {@link #keep} has stored this content under the file's name. */
  public static boolean has(Lake lake, String project, Source source, String sha256, Path file) {
    return lake.find(TableName.raw(project, source.name()))
        .filter(raw -> raw.currentSnapshot() != null)
        .flatMap(raw -> new KeptFiles(raw).find(KeptFiles.Kind.LANDED, name(sha256, file)))
        .isPresent();
  }

  private static String name(String sha256, Path file) {
    String name = file.getFileName().toString().replaceAll("[^\\w.-]", "_");
    return "%s-%s%s"
        .formatted(
            sha256,
            name.substring(Math.max(0, name.length() - 100)),
            isCompressed(file) ? "" : ".gz");
  }

  private static boolean isCompressed(Path file) {
    return file.getFileName().toString().toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  /** Stores a compressed copy of a landed file, named after its content. */
  public static void keep(Lake lake, String project, Source source, String sha256, Path file) {
    Table table = RawLayer.forWriting(lake, project, source);
    String location = new KeptFiles(table).location(KeptFiles.Kind.LANDED, name(sha256, file));
    try (OutputStream stored =
            new BufferedOutputStream(table.io().newOutputFile(location).createOrOverwrite());
        OutputStream out = isCompressed(file) ? stored : new GZIPOutputStream(stored)) {
      Files.copy(file, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
