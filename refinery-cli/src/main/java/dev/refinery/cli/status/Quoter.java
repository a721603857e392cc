package dev.refinery.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.Printable;
import dev.refinery.schemas.decode.avro.WireFormat;
import java.util.HexFormat;
import java.util.function.UnaryOperator;

/** Makes data, and other programs' messages, fit to show. */
record Quoter(UnaryOperator<String> hideSecrets) {
  private static final int CHARACTERS_MAX = 400;

  /** One line without secrets or control characters. */
  String line(String text) {
    return Printable.of(hideSecrets.apply(text));
  }

  /** The same, cut short. Secrets go first, as half of one would not be recognised. */
  String start(String text) {
    String hidden = hideSecrets.apply(text);
    return Printable.of(
        hidden.codePointCount(0, hidden.length()) <= CHARACTERS_MAX
            ? hidden
            : hidden.substring(0, hidden.offsetByCodePoints(0, CHARACTERS_MAX)) + "...");
  }

  String payload(byte[] bytes) {
    return start(
        WireFormat.isFramed(bytes)
            ? "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, CHARACTERS_MAX))
            : new String(bytes, UTF_8));
  }
}
