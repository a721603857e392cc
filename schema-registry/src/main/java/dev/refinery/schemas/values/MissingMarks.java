package dev.refinery.schemas.values;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What people, databases and spreadsheets write for a missing value. Landed records are decoded by
 * this list, so it is a stored format.
 */
public final class MissingMarks {
  private static final int CHARS_MAX = 30;
  private static final Set<String> WORDS =
      Set.of(
          ("n/a na n.a. n.a #n/a #na <na> n/d n.d. nan -nan nat null (null) <null> [null] \\n nil"
                  + " none undefined #div/0! #value! #ref! #name? #num! #null! #error! #nv - -- ---"
                  + " – — ? . .. ...")
              .split(" "));
  private static final Pattern ZERO_DATE =
      Pattern.compile("0{2,4}([-/.])00\\1{1}0{2,4}(?:[ T]00:00(?::00(?:\\.0+)?)?Z?)?");

  private MissingMarks() {}

  /** Spaces alone are one too. */
  public static boolean isOne(String cell) {
    String text = cell.strip();
    if (text.isEmpty() || text.length() > CHARS_MAX) {
      return text.isEmpty();
    } else if (text.startsWith("00")) {
      return ZERO_DATE.matcher(text).matches();
    }
    // Most cells are ruled out without a copy in lower case.
    return "nNuU#<([\\-–—?.".indexOf(text.charAt(0)) >= 0
        && WORDS.contains(text.toLowerCase(Locale.ROOT));
  }
}
