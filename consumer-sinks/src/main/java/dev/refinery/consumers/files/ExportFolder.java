package dev.refinery.consumers.files;

import dev.refinery.lake.Lake;
import dev.refinery.model.DestinationSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Where one table is exported. */
sealed interface ExportFolder permits LocalFolder, BucketFolder {

  interface Work {
    void run() throws IOException;
  }

  /** {@code root} is an absolute path or an {@code s3://} location. */
  static ExportFolder of(Lake lake, String root, String table) {
    return DestinationSpec.Files.isBucket(root)
        ? new BucketFolder(lake.buckets(), root.replaceFirst("/*$", "/") + table + "/")
        : new LocalFolder(Path.of(root, table));
  }

  FileIO io();

  String location(String file);

  default InputFile input(String file) {
    return io().newInputFile(location(file));
  }

  /** Once its stream is closed, the file would survive a power cut. */
  default OutputFile output(String file) {
    return io().newOutputFile(location(file));
  }

  /** Does nothing for a file that is not there. */
  default void delete(String file) {
    io().deleteFile(location(file));
  }

  List<String> files() throws IOException;

  /** Where the storage has folders. */
  default void removeIfEmpty() throws IOException {}

  /** Readers see the old content or the new, never a part. */
  void replace(String file, byte[] content) throws IOException;

  /** Keeps other writers out meanwhile, as far as the storage can. */
  void alone(Work work) throws IOException;
}
