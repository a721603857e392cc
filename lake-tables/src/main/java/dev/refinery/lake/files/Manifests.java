package dev.refinery.lake.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Table;

/** Reads a table's manifests. */
public final class Manifests {
  private Manifests() {}

  /** Gives each live data file or delete file that the manifest lists. */
  public static void forEachFile(
      Table table, ManifestFile manifest, Consumer<ContentFile<?>> files) {
    try (ManifestReader<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      reader.forEach(files);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
