package dev.refinery.ingest.landing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.ingest.landing.Archive.Landed;
import dev.refinery.model.stored.HeaderNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * The headers that tell which records make up a file. A file's lineage is the name under which it
 * first landed, or an id if another file had had that name. It outlasts renames.
 */
final class Lineage {

  private Lineage() {}

  /** Each begins with the file's name, so that it means nothing when a dump replays it. */
  static List<Header> headers(String file, String lineage, boolean firstOfPart) {
    List<Header> headers = new ArrayList<>();
    if (!lineage.isEmpty()) {
      headers.add(new RecordHeader(HeaderNames.LINEAGE, (file + "\n" + lineage).getBytes(UTF_8)));
    }
    if (firstOfPart) {
      headers.add(new RecordHeader(HeaderNames.IN_PART, (file + "\n").getBytes(UTF_8)));
    }
    return headers;
  }

  /** Empty where it is the record's file name, untouched by renames. */
  static Optional<String> stated(Landed record) {
    return header(record, HeaderNames.LINEAGE);
  }

  static String of(Landed record) {
    return stated(record).orElse(record.file());
  }

  /** Whether a first row begins a content that landed whole. */
  static boolean isOfWhole(Landed first) {
    return header(first, HeaderNames.IN_PART).isEmpty();
  }

  private static Optional<String> header(Landed record, String name) {
    return Optional.ofNullable(record.headers().apply(name))
        .map(bytes -> new String(bytes, UTF_8))
        .filter(text -> text.startsWith(record.file() + "\n"))
        .map(text -> text.substring(record.file().length() + 1));
  }
}
