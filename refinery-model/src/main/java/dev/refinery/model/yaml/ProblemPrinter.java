package dev.refinery.model.yaml;

import dev.refinery.model.Place;
import dev.refinery.model.Problem;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Secrets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Shows problems with their lines, and a caret under what is wrong. */
public final class ProblemPrinter {
  private static final String INDENT = "\n    ";
  private static final String CUT = "...";
  private static final int WIDTH_MAX = 160;
  private static final Pattern LINE = Pattern.compile("([^\r\n]*)(?:\r\n?|\n|\\z)");
  private static final Pattern WORD =
      Pattern.compile("`[^`]+`|\\$\\{\\w+}|[\\p{L}\\p{N}_]+|" + Secrets.MASK);
  private static final Pattern COMMENT = Pattern.compile("(?:^|\\s)#");

  private record Text(String content, WrittenSecrets secrets) {}

  private final Path folder;
  private final Map<String, Optional<Text>> files = new HashMap<>();

  /** For the project in this folder. */
  public ProblemPrinter(Path folder) {
    this.folder = folder;
  }

  /** The problem's place and message, and beneath them its line if that can be read. */
  public String show(Problem problem) {
    Place place = problem.place();
    return files
        .computeIfAbsent(place.file(), this::read)
        .map(text -> text.secrets().hideIn(problem.toString()) + excerpt(text, place))
        .orElse(problem.toString());
  }

  private Optional<Text> read(String file) {
    try {
      String content = ProjectText.read(folder, file);
      return Optional.of(
          new Text(content, new WrittenSecrets(file.equals(Project.FILE) ? content : "")));
    } catch (RefineryException e) {
      return Optional.empty();
    }
  }

  private static String excerpt(Text text, Place place) {
    MatchResult line =
        LINE.matcher(text.content()).results().skip(place.line() - 1L).findFirst().orElse(null);
    if (line == null || line.group(1).isBlank()) {
      return "";
    }
    int first = text.content().codePointCount(0, line.start());
    int[] written = line.group(1).codePoints().toArray();
    StringBuilder shown = new StringBuilder();
    int caret = -1;
    boolean hiding = false;
    for (int i = 0; i < written.length; i++) {
      boolean hides = text.secrets().hides(first + i) && (hiding || written[i] != ' ');
      if (i == place.column() - 1) {
        caret = shown.length() - (hides && hiding ? Secrets.MASK.length() : 0);
      }
      if (!hides) {
        shown.appendCodePoint(Character.isISOControl(written[i]) ? ' ' : written[i]);
      } else if (!hiding) {
        shown.append(Secrets.MASK);
      }
      hiding = hides;
    }
    caret = caret < 0 ? shown.length() : caret;
    Matcher comment = COMMENT.matcher(shown);
    // A comment may well hold yesterday's password.
    if (place.file().equals(Project.FILE) && comment.find(caret)) {
      shown.setLength(comment.start());
    }
    return place.column() == 0 ? "" : withCaret(shown.toString(), caret);
  }

  private static String withCaret(String line, int caret) {
    int from = line.length() > WIDTH_MAX ? Math.max(0, caret - WIDTH_MAX / 2) : 0;
    int to = Math.min(line.length(), from + WIDTH_MAX);
    String before = (from > 0 ? CUT : "") + line.substring(from, caret);
    String rest = line.substring(caret, to);
    Matcher word = WORD.matcher(rest);
    return INDENT
        + (before + rest + (to < line.length() ? CUT : "")).stripTrailing()
        + INDENT
        + " ".repeat(before.codePointCount(0, before.length()))
        + "^".repeat(word.lookingAt() ? rest.codePointCount(0, word.end()) : 1);
  }
}
