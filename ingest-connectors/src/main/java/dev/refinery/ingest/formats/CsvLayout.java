package dev.refinery.ingest.formats;

import com.google.common.base.Ascii;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Format;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.io.IOUtils;

/**
 * A CSV file's delimiter and where its table starts: as the project sets them, or else as the
 * file's first rows show.
 *
 * @param linesAbove lines before the header, or before the first row of a file without one
 * @param padded whether the file puts a space after each delimiter, which is then no part of a
 *     value
 * @param nameable how many of the first columns get a name if the header leaves theirs empty
 */
record CsvLayout(char delimiter, int linesAbove, boolean padded, int nameable) {
  private static final int SAMPLE_CHARS = 1 << 17;
  private static final int HINT_CHARS = 32;
  private static final Pattern EXCEL_HINT =
      Pattern.compile("(?i)\"?sep=([^\"\\r\\n])\"?[,;\\t]*(?:\\R|$)");

  static CsvLayout recognise(TextFile file, FileInput input, Format format) throws IOException {
    List<Character> delimiters =
        format == Format.TSV ? List.of('\t', ',', ';', '|') : List.of(',', ';', '\t', '|');
    int skipped = input.skip() == null ? 0 : input.skip();
    String sample;
    try (BufferedReader text = file.reader()) {
      text.mark(HINT_CHARS);
      Matcher hint = EXCEL_HINT.matcher(read(text, HINT_CHARS));
      text.reset();
      if (hint.lookingAt()) {
        delimiters = List.of(hint.group(1).charAt(0));
        skipped = Math.max(skipped, 1);
      }
      skipLines(text, skipped);
      sample = read(text, SAMPLE_CHARS);
    }
    if (input.delimiter() != null) {
      delimiters = List.of(input.delimiter());
    } else if (input.format() == Format.TSV) {
      delimiters = List.of('\t');
    }
    if (!input.header().isEmpty()) {
      return new CsvLayout(
          delimiterFor(input.header().size(), sample, delimiters), skipped, false, 0);
    }
    return findHeader(sample, delimiters, input.skip() == null, skipped);
  }

  CSVFormat format() {
    return plainFormat(delimiter).setIgnoreSurroundingSpaces(padded).get();
  }

  /** Keeps empty lines, so that each row's position is that of its own first character. */
  static CSVFormat.Builder plainFormat(char delimiter) {
    return CSVFormat.RFC4180.builder().setDelimiter(delimiter);
  }

  /** Skips without holding a line, which may be of any length. */
  static void skipLines(BufferedReader text, int count) throws IOException {
    int left = count;
    while (left > 0) {
      int next = text.read();
      if (next == '\r') {
        text.mark(1);
        if (text.read() != '\n') {
          text.reset();
        }
      }
      if (next == '\r' || next == '\n' || next < 0) {
        left--;
      }
    }
  }

  private static CsvLayout findHeader(
      String sample, List<Character> delimiters, boolean mayHaveTitles, int skipped) {
    List<HeaderGuess> guesses =
        delimiters.stream()
            .map(delimiter -> new HeaderGuess(delimiter, SampleRow.split(sample, delimiter), 0))
            .filter(guess -> !guess.rows().isEmpty())
            .map(
                guess ->
                    mayHaveTitles
                        ? HeaderGuess.belowTitles(guess.delimiter(), guess.rows())
                        : guess)
            .toList();
    if (guesses.size() < delimiters.size()) {
      // Some delimiter leaves only empty fields.
      return new CsvLayout(
          delimiters.stream()
              .filter(delimiter -> SampleRow.split(sample, delimiter).isEmpty())
              .findFirst()
              .orElseThrow(),
          skipped,
          false,
          0);
    }
    HeaderGuess best =
        guesses.stream().anyMatch(HeaderGuess::splits)
            ? soleBest(guesses, HeaderGuess.LIKELIHOOD, HeaderGuess::delimiter)
            : guesses.stream()
                .filter(HeaderGuess::splitsRowsBelow)
                .findFirst()
                .orElse(guesses.get(0));
    int linesAbove = skipped + best.header().linesAbove(sample);
    String shown =
        Ascii.truncate(
            String.join(String.valueOf(best.delimiter()), best.header().cells()), 60, "...");
    int rival = mayHaveTitles ? best.rival() : 0;
    if (rival > 0) {
      throw new Refusal(
          ("\"%s\" may be its header, or a title above it. Under \"files\", set \"skip\" to"
                  + " %d for a header, or to %d for a title.")
              .formatted(shown, linesAbove, skipped + best.rows().get(rival).linesAbove(sample)));
    } else if (mayHaveTitles && new FirstRow(best.header(), best.below()).looksLikeData()) {
      throw new Refusal(
          ("its first row, \"%s\", looks like data. Under \"files\", name the columns in"
                  + " \"header\", or set \"skip: %d\" if that row does name them.")
              .formatted(shown, linesAbove));
    }
    return new CsvLayout(
        best.delimiter(), linesAbove, best.padded(), best.nameableColumns(!mayHaveTitles));
  }

  /** The delimiter that gives most rows the declared number of columns. */
  private static char delimiterFor(int columns, String sample, List<Character> delimiters) {
    record Fit(char delimiter, long rows) {}
    List<Fit> fits =
        delimiters.stream()
            .map(
                delimiter ->
                    new Fit(
                        delimiter,
                        SampleRow.split(sample, delimiter).stream()
                            .filter(row -> row.fits(columns))
                            .count()))
            .filter(fit -> fit.rows() > 0)
            .toList();
    return columns == 1 || fits.isEmpty()
        ? delimiters.get(0)
        : soleBest(fits, Comparator.comparing(Fit::rows), Fit::delimiter).delimiter();
  }

  private static <T> T soleBest(
      List<T> candidates, Comparator<T> order, Function<T, Character> delimiter) {
    List<T> ranked = candidates.stream().sorted(order.reversed()).toList();
    if (ranked.size() > 1 && order.compare(ranked.get(0), ranked.get(1)) == 0) {
      throw new Refusal(
          "its delimiter could be %s or %s. Under \"files\", set \"delimiter\"."
              .formatted(
                  describe(delimiter.apply(ranked.get(0))),
                  describe(delimiter.apply(ranked.get(1)))));
    }
    return ranked.get(0);
  }

  static String describe(char delimiter) {
    return delimiter == '\t' ? "tab" : "\"" + delimiter + "\"";
  }

  private static String read(BufferedReader text, int count) throws IOException {
    char[] chars = new char[count];
    return String.valueOf(chars, 0, IOUtils.read(text, chars));
  }
}
