package dev.refinery.ingest.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.ingest.formats.FileRecords;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.Advice;
import dev.refinery.model.FileInput;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** A file that is about to land, with the number of records that its check read. */
public record CheckedFile(FoundFile file, FileRecords records, long rows, List<Advice> advice) {
  /** Enough for inference to give its advice, where no row has to be checked. */
  private static final int SAMPLE_ROWS = 100;

  private static final int NAMES_SHOWN_MAX = 30;
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * Reads the whole file first, so that a refusal leaves nothing of it in Kafka.
   *
   * @param inference has seen the files before this one, whose columns count towards the limit too
   * @throws Refusal if the file must not land
   */
  public static CheckedFile check(
      FoundFile file, FileInput input, SchemaInference inference, LongConsumer rowsRead)
      throws IOException {
    boolean refusesBadRecords = input.badRecords() == FileInput.BadRecords.REFUSE;
    FileRecords records = FileRecords.open(file.path(), input, inference.spellings());
    List<Advice> onHeader = new ArrayList<>();
    long rows =
        read(
            file,
            records,
            (record, landing) -> {
              long row = requireNonNull(landing.row());
              rowsRead.accept(row);
              record.requireSize(row);
              if (row == 1 && record.isTableRow()) {
                inference.adviceOn(namesOf(record)).ifPresent(onHeader::add);
              }
              if (!refusesBadRecords && row > SAMPLE_ROWS) {
                return;
              }
              // No registry is asked here, so the Avro records of a dump are left to the job.
              Optional<Decoded.Rejected> rejected =
                  inference
                      .check(record.key(), record.value(), landing)
                      .filter(reject -> !reject.rule().equals("unknown_schema"));
              if (refusesBadRecords && rejected.isPresent()) {
                throw new Refusal(
                    "%s: %s.%s To land the file and keep such rows as rejects, set \"bad_records: reject\" under \"files\".%s"
                        .formatted(
                            record.place(row),
                            rejected.get().message().replaceFirst("\\.$", ""),
                            row == 1 ? keyHint(rejected.get(), record) : "",
                            record.isTableRow() && rejected.get().rule().equals("misfit")
                                ? " A text that stands for no value goes in \"nulls\" there. If the"
                                    + " value is a slip, correct it in the file."
                                : ""));
              }
            });

    List<Advice> advice =
        Stream.concat(records.advice().stream(), onHeader.stream())
            .map(it -> it.after(file.name()))
            .toList();
    return new CheckedFile(file, records, rows, advice);
  }

  /** A key that the very first row lacks is more likely misspelt than null. */
  private static String keyHint(Decoded.Rejected rejected, FileRecord record) {
    String names = namesOf(record).stream().limit(NAMES_SHOWN_MAX).collect(joining(", "));
    return names.isEmpty() || !rejected.rule().equals("null_key")
        ? ""
        : " If \"key\" is misspelt: the row has " + names + ".";
  }

  private static List<String> namesOf(FileRecord record) {
    try {
      return record.value() == null
          ? List.of()
          : ImmutableList.copyOf(JSON.readTree(record.value()).fieldNames());
    } catch (IOException notJson) {
      return List.of();
    }
  }

  /** Passes each record and its origin, and returns how many there were. */
  public long read(BiConsumer<FileRecord, LandingHeaders> action) throws IOException {
    return read(file, records, action);
  }

  private static long read(
      FoundFile file, FileRecords records, BiConsumer<FileRecord, LandingHeaders> action)
      throws IOException {
    AtomicLong rows = new AtomicLong();
    records.forEach(
        record -> action.accept(record, record.landing(file.name(), rows.incrementAndGet())));
    return rows.get();
  }
}
