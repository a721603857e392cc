package dev.refinery.ingest;

import dev.refinery.model.FileInput;
import dev.refinery.schemas.Decoded;
import dev.refinery.schemas.Landing;
import dev.refinery.schemas.RecordDecoder;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** A file that is about to land. */
record Delivery(FoundFile file, String sha256, FileRecords records) {

  /**
   * Reads the whole file first, so that a refusal leaves nothing of it in Kafka.
   *
   * @throws Refusal if the file must not land
   */
  static Delivery check(FoundFile file, String sha256, FileInput input, RecordDecoder decoder)
      throws IOException {
    boolean refusesBadRecords = input.badRecords() == FileInput.BadRecords.REFUSE;
    try {
      Delivery delivery = new Delivery(file, sha256, FileRecords.open(file.path(), input));
      delivery.read(
          (value, landing) -> {
            if (value.length > RecordDecoder.MAX_RECORD_BYTES) {
              throw new Refusal(
                  "row %d is over %s. Split or remove it."
                      .formatted(landing.row(), FileRecords.sizeLimit()));
            }
            if (refusesBadRecords
                && decoder.decode(null, value, landing) instanceof Decoded.Rejected rejected) {
              throw new Refusal(
                  "row %d: %s. To land the file and keep such rows as rejects, set \"bad_records: reject\" under \"files\"."
                      .formatted(landing.row(), rejected.message().replaceFirst("\\.$", "")));
            }
          });
      return delivery;
    } catch (CharacterCodingException e) {
      throw new Refusal(
          "it has bytes that are not valid %s. Under \"files\", set \"encoding\" to the file's own, such as windows-1252."
              .formatted(input.encoding() == null ? "UTF-8" : input.encoding()));
    }
  }

  /** Passes each record's value and origin, and returns how many there were. */
  long read(BiConsumer<byte[], Landing> action) throws IOException {
    AtomicLong rows = new AtomicLong();
    records.forEach(
        record ->
            action.accept(
                record.value(),
                new Landing(
                    file.name(), rows.incrementAndGet(), record.encoding(), record.unreadable())));
    return rows.get();
  }
}
