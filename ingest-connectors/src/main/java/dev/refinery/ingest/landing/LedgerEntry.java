package dev.refinery.ingest.landing;

import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import dev.refinery.model.FileInput;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What last landed under a file's name. A text that is not known is empty.
 *
 * @param sha256 of its bytes, which spares unzipping a file that is as it was. Where it is not
 *     known, only the records in the {@link Archive} tell what has landed.
 * @param content the hash of its unzipped bytes
 * @param settings the hash of the source's settings for reading when the file was last seen
 * @param size of the unzipped bytes, or -1
 * @param gone whether a landing has found the file missing, after which it cannot be renamed
 * @param lineage see {@link Lineage}; empty unless a rename has touched the name
 */
record LedgerEntry(
    String sha256,
    long records,
    String content,
    String settings,
    long size,
    boolean gone,
    String lineage) {
  /** A stored format. An entry of release 0.1.0 ends after its fourth part. */
  private static final Pattern TEXT =
      Pattern.compile(
          "([0-9a-f]{64}|-) ([0-9]{1,18}) ([0-9a-f]{64}|-) ([0-9a-f]{8}|-)"
              + "(?: (-1|[0-9]{1,18}) (here|gone) (.*))?",
          Pattern.DOTALL);

  static LedgerEntry inDoubt(String lineage) {
    return new LedgerEntry("", 0, "", "", -1, false, lineage);
  }

  /** For a content whose records may be lost. Its hash can still tell where its file has gone. */
  LedgerEntry doubted() {
    return new LedgerEntry("", records, content, "", size, gone, lineage);
  }

  /** For a name whose file was renamed: a file that takes it is another. */
  static LedgerEntry vacated() {
    String nothing = Hashing.sha256().hashBytes(new byte[0]).toString();
    return new LedgerEntry(nothing, 0, nothing, "", 0, true, UUID.randomUUID().toString());
  }

  static Optional<LedgerEntry> parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    boolean whole = parts.group(5) != null;
    return Optional.of(
        new LedgerEntry(
            hash(parts, 1),
            Long.parseLong(parts.group(2)),
            hash(parts, 3),
            hash(parts, 4),
            whole ? Long.parseLong(parts.group(5)) : -1,
            whole && parts.group(6).equals("gone"),
            whole ? parts.group(7) : ""));
  }

  private static String hash(Matcher parts, int group) {
    String hash = parts.group(group);
    return hash.equals("-") ? "" : hash;
  }

  static String settingsOf(FileInput input) {
    List<String> settings =
        List.of(
            String.valueOf(input.format()),
            String.valueOf(input.records()),
            String.valueOf(input.skip()),
            input.header().toString(),
            String.valueOf(input.delimiter()),
            String.valueOf(input.encoding()),
            input.nulls().toString());
    return Hashing.crc32().hashUnencodedChars(settings.toString()).toString();
  }

  String text() {
    return Stream.of(sha256, records, content, settings, size, gone ? "gone" : "here")
        .map(part -> part.equals("") ? "-" : part.toString())
        .collect(joining(" ", "", " " + lineage));
  }

  boolean isInDoubt() {
    return sha256.isEmpty();
  }

  /** Whether it is known to have had no records. */
  boolean isEmpty() {
    return records == 0 && !isInDoubt();
  }

  /** The lineage of its records, given its name. */
  String lineageOr(String name) {
    return lineage.isEmpty() ? name : lineage;
  }

  LedgerEntry asGone() {
    return new LedgerEntry(sha256, records, content, settings, size, true, lineage);
  }

  LedgerEntry renamedFrom(String name) {
    return new LedgerEntry(sha256, records, content, settings, size, false, lineageOr(name));
  }
}
