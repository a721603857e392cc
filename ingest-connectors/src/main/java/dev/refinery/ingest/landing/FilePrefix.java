package dev.refinery.ingest.landing;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.io.ByteStreams;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.DiskFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;

/**
 * The first bytes of a file, unzipped.
 *
 * @param sha256 their hash
 * @param cutsLine whether the file goes on in the middle of a line
 */
record FilePrefix(String sha256, boolean cutsLine) {
  /** Those of each size that the file reaches, from one reading. */
  static List<FilePrefix> of(FoundFile file, SortedSet<Long> sizes) throws IOException {
    List<FilePrefix> prefixes = new ArrayList<>();
    try (InputStream bytes = new BufferedInputStream(new DiskFile(file.path()).unzipped())) {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      byte[] buffer = new byte[1 << 16];
      long read = 0;
      int last = '\n';
      for (long size : sizes) {
        while (read < size) {
          int count = bytes.read(buffer, 0, (int) Math.min(buffer.length, size - read));
          if (count < 0) {
            return prefixes;
          }
          digest.update(buffer, 0, count);
          read += count;
          last = buffer[count - 1];
        }
        bytes.mark(1);
        int next = bytes.read();
        bytes.reset();
        prefixes.add(
            new FilePrefix(
                HexFormat.of().formatHex(((MessageDigest) digest.clone()).digest()),
                next >= 0 && !endsLine(last) && !endsLine(next)));
      }
    } catch (NoSuchAlgorithmException | CloneNotSupportedException e) {
      throw new IllegalStateException(e);
    }
    return prefixes;
  }

  /** The part of a file that is an entry's content, if the file still begins with that. */
  static Optional<FilePrefix> of(FoundFile file, LedgerEntry entry, Archive archive)
      throws IOException {
    long size = sizeOf(entry, file.path(), archive);
    return size < 0
        ? Optional.empty()
        : of(file, ImmutableSortedSet.of(size)).stream()
            .filter(prefix -> prefix.sha256().equals(entry.content()))
            .findAny();
  }

  /** That of an entry's content, or -1. Where the entry does not say, the file's copy does. */
  static long sizeOf(LedgerEntry entry, Path file, Archive archive) throws IOException {
    if (entry.size() >= 0 || entry.isInDoubt() || !archive.hasCopy(entry.sha256(), file)) {
      return entry.size();
    }
    try (InputStream copy = archive.openCopy(entry.sha256(), file)) {
      return ByteStreams.exhaust(copy);
    }
  }

  private static boolean endsLine(int character) {
    return character == '\n' || character == '\r';
  }
}
