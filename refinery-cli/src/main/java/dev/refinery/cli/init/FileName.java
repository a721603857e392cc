package dev.refinery.cli.init;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The name of a file or a folder, taken apart.
 *
 * @param suffix such as {@code .csv.gz}
 */
record FileName(String stem, String suffix) {
  private static final String MONTH =
      "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
          + "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
  private static final String ONE_SERIAL =
      "(?:(?<![a-z0-9])(?=[a-f]*[0-9])[0-9a-f]{8,}(?:-[0-9a-f]{4,})*(?![a-z])|[0-9]+"
          + "|(?<!\\p{L})(?:"
          + MONTH
          + "|q[1-4])(?!\\p{L}))";

  /** What tells one delivery from the next: numbers, dates, months, hashes, a partition's value. */
  private static final Pattern SERIAL =
      Pattern.compile("(?i)(?<==).+|" + ONE_SERIAL + "(?:[-_. T:]?" + ONE_SERIAL + ")*");

  private static final Pattern SUFFIX = Pattern.compile("(?i)(?:\\.[a-z]{1,8})?(?:\\.gz)?$");

  static FileName ofFile(Path file) {
    String name = String.valueOf(file.getFileName());
    int start = SUFFIX.matcher(name).results().findFirst().orElseThrow().start();
    return new FileName(name.substring(0, start), name.substring(start));
  }

  static FileName ofFolder(Path folder) {
    return new FileName(String.valueOf(folder.getFileName()), "");
  }

  /** The pieces of the stem around its serial parts, which deliveries of one kind share. */
  List<String> pattern() {
    return List.of(SERIAL.split(stem, -1));
  }

  List<String> serials() {
    return SERIAL.matcher(stem).results().map(MatchResult::group).toList();
  }

  /** The words that say what it holds. A partition's folder, such as day=1, has none. */
  List<String> words() {
    return stem.contains("=") ? List.of() : NameHints.telling(String.join(" ", pattern()));
  }
}
