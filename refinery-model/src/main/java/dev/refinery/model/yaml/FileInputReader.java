package dev.refinery.model.yaml;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.BadRecords;
import dev.refinery.model.FileInput.Format;
import dev.refinery.model.FileInput.Redelivery;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads a source's {@code files}. */
final class FileInputReader {
  static final List<String> KEYS =
      List.of(
          "path",
          "format",
          "records",
          "skip",
          "header",
          "delimiter",
          "encoding",
          "nulls",
          "bad_records",
          "redelivery");

  /** For each of them, what to say when it stands beside {@code files}. */
  static final Map<String, String> WHERE_KEYS_GO =
      KEYS.stream()
          .collect(
              toUnmodifiableMap(
                  key -> key,
                  key ->
                      "\"%s\" goes under \"files\", as in files: {path: data/*.csv%s}."
                          .formatted(key, key.equals("path") ? "" : ", " + key + ": ...")));

  private static final int SKIP_MAX = 1_000_000;

  private enum NamedRedelivery {
    APPEND,
    REPLACE,
    REFUSE
  }

  private FileInputReader() {}

  static FileInput read(Setting setting) {
    if (!setting.isMapping()) {
      String path = setting.text().orElse("");
      return new FileInput(
          path,
          null,
          null,
          null,
          List.of(),
          null,
          null,
          List.of(),
          BadRecords.REFUSE,
          Redelivery.CHANGES);
    }
    Section files = setting.section(KEYS.toArray(String[]::new));
    Format format = files.get("format").flatMap(value -> value.choice(Format.class)).orElse(null);
    if (format != null) {
      forbidOthers(files, format);
    }
    return new FileInput(
        files.require("path").flatMap(Setting::text).orElse(""),
        format,
        files.text("records").orElse(null),
        files.get("skip").flatMap(value -> value.integer(0, SKIP_MAX)).orElse(null),
        files.columns("header"),
        files.get("delimiter").flatMap(FileInputReader::delimiter).orElse(null),
        files.get("encoding").flatMap(FileInputReader::encoding).orElse(null),
        files.get("nulls").map(Setting::items).orElse(List.of()).stream()
            .flatMap(item -> item.anyText().stream())
            .toList(),
        files
            .get("bad_records")
            .flatMap(value -> value.choice(BadRecords.class))
            .orElse(BadRecords.REFUSE),
        files
            .get("redelivery")
            .flatMap(value -> value.choice(NamedRedelivery.class))
            .map(named -> Redelivery.valueOf(named.name()))
            .orElse(Redelivery.CHANGES));
  }

  private static void forbidOthers(Section files, Format format) {
    String actual = ", and the format is " + format.name().toLowerCase(Locale.ROOT) + ".";
    boolean table = format == Format.CSV || format == Format.TSV;
    if (!table) {
      files.forbid("is for CSV" + actual, "skip", "header", "delimiter");
    }
    if (!table && format != Format.XML) {
      files.forbid("is for CSV and XML" + actual, "nulls");
    }
    if (format != Format.JSON && format != Format.XML) {
      files.forbid("is for JSON and XML" + actual, "records");
    }
    if (format == Format.AVRO || format == Format.PARQUET) {
      files.forbid("is for text" + actual, "encoding");
    }
  }

  private static Optional<Character> delimiter(Setting setting) {
    return setting.parsed(
        "tab, or one character other than a quote or a line end",
        text ->
            Optional.of(text.equalsIgnoreCase("tab") || text.equals("\\t") ? "\t" : text)
                .filter(one -> one.length() == 1 && !"\"\r\n".contains(one))
                .map(one -> one.charAt(0)));
  }

  private static Optional<String> encoding(Setting setting) {
    return setting.parsed(
        "a character set such as utf-8, windows-1252 or utf-16",
        text ->
            Optional.of(text)
                .filter(
                    name -> name.matches("[A-Za-z0-9][\\w+:.-]*") && Charset.isSupported(name)));
  }
}
