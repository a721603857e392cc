package dev.refinery.ingest.formats;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import dev.refinery.model.FileInput;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Objects;

/** Why a file cannot land, with the way out. The lander adds the file's name. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  interface Reading<T> {
    T read() throws IOException;
  }

  public Refusal(String reason) {
    super(reason);
  }

  public static Refusal ofEncoding(FileInput input) {
    return new Refusal(
        "it has bytes that are not valid %s. Save it in that encoding. Only if all of the source's files share another, such as windows-1252, set \"encoding\" to it under \"files\"."
            .formatted(input.encoding() == null ? "UTF-8" : input.encoding()));
  }

  public static Refusal ofRedelivery() {
    return new Refusal(
        "it has landed before with other content. Restore it and deliver the new rows under a"
            + " new name, or under \"files\" set \"redelivery: replace\" to swap its rows for"
            + " the new ones, or \"redelivery: append\" to keep both.");
  }

  public static Refusal ofDamagedZip() {
    return new Refusal("it is not gzip, or is damaged or cut short. Deliver it again.");
  }

  public static Refusal ofUnreadable(IOException cause) {
    return new Refusal("it cannot be read: " + cause);
  }

  static Refusal ofUnknownFormat() {
    return new Refusal(
        "its extension does not tell its format. Under \"files\", set \"format\" to"
            + " csv, tsv, json, xml, avro, parquet, lines or kcat, or narrow"
            + " \"path\".");
  }

  static Refusal ofLargeRow(long row) {
    return new Refusal(
        "row %d is over %s. Split or remove it.".formatted(row, FileRecords.sizeLimit()));
  }

  /** For the libraries of binary formats, which fail on a damaged file with any exception. */
  static <T> T ifDamaged(String format, Reading<T> reading) throws IOException {
    try {
      return reading.read();
    } catch (Refusal | FileNotFoundException | FileSystemException e) {
      throw e;
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      Throwable cause = Throwables.getRootCause(e);
      String message =
          Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
      throw new Refusal(
          "it is not %s, or is damaged or cut short (%s). Deliver it again."
              .formatted(
                  format, Ascii.truncate(message.lines().findFirst().orElse(""), 200, "...")));
    }
  }
}
