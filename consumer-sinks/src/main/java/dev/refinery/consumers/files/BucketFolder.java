package dev.refinery.consumers.files;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * A prefix on S3, which ends in a slash. There is no lock. If two runs overlap, each writes files
 * of its own and a whole manifest, and the grace for readers spares the other's files.
 */
record BucketFolder(SupportsPrefixOperations io, String prefix) implements ExportFolder {

  @Override
  public String location(String file) {
    return prefix + file;
  }

  @Override
  public List<String> files() {
    return Streams.stream(io.listPrefix(prefix))
        .map(file -> file.location().substring(prefix.length()))
        .toList();
  }

  @Override
  public void replace(String file, byte[] content) throws IOException {
    try (OutputStream object = output(file).createOrOverwrite()) {
      object.write(content);
    }
  }

  @Override
  public void alone(Work work) throws IOException {
    work.run();
  }
}
