package dev.refinery.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** A file's text, unzipped. A byte-order mark outranks {@code encoding}; invalid bytes throw. */
final class TextFile {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path path;
  private final String name;
  private final Charset declared;

  TextFile(Path path, @Nullable String encoding) {
    this.path = path;
    this.name = path.toString().toLowerCase(Locale.ROOT);
    this.declared = encoding == null ? UTF_8 : Charset.forName(encoding);
  }

  /** In lower case, and without {@code .gz}. */
  String extension() {
    return FilenameUtils.getExtension(name.replaceFirst("\\.gz$", ""));
  }

  BufferedReader reader() throws IOException {
    return reader(bytes());
  }

  /** The text as UTF-8. When the file already is that, its bytes pass unchecked and unchanged. */
  InputStream utf8() throws IOException {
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
    InputStream stored = Files.newInputStream(path);
    try {
      return BOMInputStream.builder()
          .setInputStream(name.endsWith(".gz") ? new GZIPInputStream(stored, BUFFER_BYTES) : stored)
          .setByteOrderMarks(
              ByteOrderMark.UTF_8,
              ByteOrderMark.UTF_16LE,
              ByteOrderMark.UTF_16BE,
              ByteOrderMark.UTF_32LE,
              ByteOrderMark.UTF_32BE)
          .get();
    } catch (IOException e) {
      stored.close();
      throw e;
    }
  }
}
