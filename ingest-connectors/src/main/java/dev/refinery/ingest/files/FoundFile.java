package dev.refinery.ingest.files;

import com.google.common.hash.Funnels;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.refinery.ingest.formats.DiskFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A file as it was when a glob matched it. Equal values are taken to have equal content.
 *
 * @param name relative to the project
 * @param inode tells the file from another that was moved into its place
 */
public record FoundFile(
    String name, Path path, long size, FileTime modified, @Nullable Object inode) {
  public record Content(String sha256, long size) {}

  static FoundFile of(String name, Path path, BasicFileAttributes attributes) {
    return new FoundFile(
        name, path, attributes.size(), attributes.lastModifiedTime(), attributes.fileKey());
  }

  public String sha256() throws IOException {
    return MoreFiles.asByteSource(path).hash(Hashing.sha256()).toString();
  }

  /** Its unzipped content, given the hash of its bytes, which vary with the zipping. */
  public Content content(String sha256) throws IOException {
    DiskFile file = new DiskFile(path);
    if (!file.isZipped()) {
      return new Content(sha256, size);
    }
    Hasher hasher = Hashing.sha256().newHasher();
    try (InputStream content = file.unzipped()) {
      long unzippedSize = content.transferTo(Funnels.asOutputStream(hasher));
      return new Content(hasher.hash().toString(), unzippedSize);
    }
  }

  /** A time far in the future comes from another machine's clock, and does not count. */
  public boolean changedWithin(Duration time) {
    return Duration.between(modified.toInstant(), Instant.now()).abs().compareTo(time) < 0;
  }

  /** Also true when the file is gone. */
  public boolean hasChanged() {
    try {
      return !equals(of(name, path, Files.readAttributes(path, BasicFileAttributes.class)));
    } catch (IOException e) {
      return true;
    }
  }
}
