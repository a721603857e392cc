package dev.refinery.ingest.formats;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import dev.refinery.model.FileInput;
import dev.refinery.schemas.record.Document;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.util.Objects;
import java.util.zip.ZipException;

/** Why a file cannot land, with the way out. The lander adds the file's name. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  static final String SIZE_LIMIT =
      "the limit of " + (Document.MAX_BYTES >> 20) + " MB for a record";

  interface Reading<T> {
    T read() throws IOException;
  }

  private final boolean mayPass;

  public Refusal(String reason) {
    this(reason, false);
  }

  private Refusal(String reason, boolean mayPass) {
    super(reason);
    this.mayPass = mayPass;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** Whether the file may land unchanged, as when its permissions were the cause. */
  public boolean mayPass() {
    return mayPass;
  }

  /** Explains an error in reading a file. */
  public static Refusal of(IOException error, FileInput input) {
    if (error instanceof CharacterCodingException) {
      return new Refusal(
          "it has bytes that are not valid %s. Save it in that encoding. Only if all of the source's files share another, such as windows-1252, set \"encoding\" to it under \"files\"."
              .formatted(input.encoding() == null ? "UTF-8" : input.encoding()));
    } else if (error instanceof ZipException || error instanceof EOFException) {
      return new Refusal("it is not gzip, or is damaged or cut short. Deliver it again.");
    }
    return new Refusal("it cannot be read: " + error, true);
  }

  static Refusal ofUnknownFormat() {
    return new Refusal(
        "its extension does not tell its format. Under \"files\", set \"format\" to"
            + " csv, tsv, json, xml, avro, parquet, lines or kcat, or narrow"
            + " \"path\".");
  }

  static Refusal ofLargeRow(String place) {
    return new Refusal("%s is over %s. Split or remove it.".formatted(place, SIZE_LIMIT));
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
