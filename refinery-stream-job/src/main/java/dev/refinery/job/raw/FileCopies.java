package dev.refinery.job.raw;

import dev.refinery.lake.KeptFiles;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.maintain.UnusedFiles;
import dev.refinery.model.Source;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.InputFile;

/** The copies of landed files and their list, which are kept with their source's raw table. */
public final class FileCopies {
  private static final String LIST = "landed.json";

  private FileCopies() {}

  /** Whether {@link #keep} has stored this content under the file's name. */
  public static boolean has(Lake lake, String project, Source source, String sha256, Path file) {
    return find(lake, project, source, KeptFiles.Kind.LANDED, name(sha256, file)).isPresent();
  }

  /** Deletes a copy, unless its table forbids that, or it is where another table's could be. */
  public static void drop(Lake lake, String project, Source source, String sha256, Path file) {
    UnusedFiles.of(RawLayer.forWriting(lake, project, source))
        .ifPresent(unused -> unused.deleteLandedCopy(name(sha256, file)));
  }

  /** The unzipped content of a copy that it {@link #has}. */
  public static InputStream open(Lake lake, String project, Source source, String sha256, Path file)
      throws IOException {
    return new GZIPInputStream(
        find(lake, project, source, KeptFiles.Kind.LANDED, name(sha256, file))
            .orElseThrow()
            .newStream());
  }

  private static Optional<InputFile> find(
      Lake lake, String project, Source source, KeptFiles.Kind kind, String name) {
    return lake.find(TableName.raw(project, source.name()))
        .flatMap(raw -> new KeptFiles(raw).find(kind, name));
  }

  /** What {@link #keepList} has stored. */
  public static Optional<byte[]> list(Lake lake, String project, Source source) {
    return find(lake, project, source, KeptFiles.Kind.LIST, LIST)
        .map(
            list -> {
              try (InputStream in = list.newStream()) {
                return in.readAllBytes();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  public static void keepList(Lake lake, String project, Source source, byte[] list) {
    Table table = RawLayer.forWriting(lake, project, source);
    String location = new KeptFiles(table).location(KeptFiles.Kind.LIST, LIST);
    try (OutputStream out = table.io().newOutputFile(location).createOrOverwrite()) {
      out.write(list);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
