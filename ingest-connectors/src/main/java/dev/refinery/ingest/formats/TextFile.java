package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** A file's text, unzipped. A byte-order mark outranks {@code encoding}; invalid bytes throw. */
final class TextFile {
  interface LineVisitor {
    /** Returns whether to go on. */
    boolean visit(String line, long number) throws IOException;
  }

  private final DiskFile file;
  private final Charset declared;

  TextFile(DiskFile file, @Nullable String encoding) {
    this.file = file;
    this.declared = encoding == null ? UTF_8 : Charset.forName(encoding);
  }

  BufferedReader reader() throws IOException {
    return reader(bytes());
  }

  /**
   * Passes the lines' bytes in UTF-8, as Latin-1: one character for each byte, whatever it is.
   *
   * @param remedy for a line that is too long
   */
  void readLines(String remedy, LineVisitor visitor) throws IOException {
    long lineNumber = 1;
    try (RecordingReader recording =
            new RecordingReader(new InputStreamReader(utf8(), ISO_8859_1));
        BufferedReader lines = new BufferedReader(recording)) {
      for (String line = lines.readLine();
          line != null && visitor.visit(line, lineNumber);
          line = lines.readLine()) {
        recording.release(recording.position());
        lineNumber++;
      }
    } catch (RecordingReader.TooLarge e) {
      throw new Refusal("line %d is over %s. %s".formatted(lineNumber, Refusal.SIZE_LIMIT, remedy));
    }
  }

  /** The text as UTF-8. When the file already is that, its bytes pass unchecked and unchanged. */
  private InputStream utf8() throws IOException {
    BOMInputStream bytes = bytes();
    return charset(bytes).equals(UTF_8)
        ? bytes
        : ReaderInputStream.builder().setReader(reader(bytes)).setCharset(UTF_8).get();
  }

  private BufferedReader reader(BOMInputStream bytes) throws IOException {
    return new BufferedReader(new InputStreamReader(bytes, charset(bytes).newDecoder()));
  }

  private Charset charset(BOMInputStream bytes) throws IOException {
    return bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : declared;
  }

  private BOMInputStream bytes() throws IOException {
    return BOMInputStream.builder()
        .setInputStream(file.unzipped())
        .setByteOrderMarks(
            ByteOrderMark.UTF_8,
            ByteOrderMark.UTF_16LE,
            ByteOrderMark.UTF_16BE,
            ByteOrderMark.UTF_32LE,
            ByteOrderMark.UTF_32BE)
        .get();
  }
}
