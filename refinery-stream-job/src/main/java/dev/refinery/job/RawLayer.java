package dev.refinery.job;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.lake.write.Target;
import dev.refinery.model.Source;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.Table;

/** A source's raw table, and the copies of landed files beside it. */
public final class RawLayer {
  private static final Layout LAYOUT = Layout.unpartitioned(RawRecords.COLUMNS);

  private RawLayer() {}

  static Target target(Lake lake, String project, Source source) {
    return Target.archive(lake, TableName.raw(project, source.name()), LAYOUT);
  }

  /** What the raw table holds, which is where reading Kafka goes on. */
  static Offsets offsets(Lake lake, String project, Source source) {
    TableName name = TableName.raw(project, source.name());
    return lake.find(name)
        .flatMap(Stamp::newest)
        .map(stamp -> stamp.offsets().of(source.name()))
        .orElse(Offsets.NONE);
  }

  static TableVersion head(Lake lake, String project, Source source) {
    TableName name = TableName.raw(project, source.name());
    return TableVersion.head(name, lake.ensure(name, LAYOUT));
  }

  /** Stores a compressed copy of a landed file, named after its content. */
  public static void keepFile(Lake lake, String project, Source source, String sha256, Path file) {
    Table table = head(lake, project, source).table();
    String name = file.getFileName().toString().replaceAll("[^\\w.-]", "_");
    boolean compressed = name.toLowerCase(Locale.ROOT).endsWith(".gz");
    String location =
        "%s/files/%s-%s%s"
            .formatted(
                table.location(),
                sha256,
                name.substring(Math.max(0, name.length() - 100)),
                compressed ? "" : ".gz");
    try (OutputStream stored =
            new BufferedOutputStream(table.io().newOutputFile(location).createOrOverwrite());
        OutputStream out = compressed ? stored : new GZIPOutputStream(stored)) {
      java.nio.file.Files.copy(file, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
