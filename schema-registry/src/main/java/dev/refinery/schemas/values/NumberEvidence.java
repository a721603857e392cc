package dev.refinery.schemas.values;

import dev.refinery.model.NumberPattern;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a column's numbers show about their decimal sign and their separator of thousands. */
final class NumberEvidence {
  private static final String SPACES = " \u00a0\u202f'’";
  private static final Set<NumberPattern> WITH_COMMA =
      EnumSet.of(NumberPattern.POINT_COMMA, NumberPattern.SPACE_COMMA);

  /** Unlike 3,5, no list of two numbers is written so. */
  private static final Pattern NO_LIST = Pattern.compile("[-0].*|.*,0.*");

  private final boolean decimalComma;
  private final Set<NumberPattern> candidates = EnumSet.allOf(NumberPattern.class);
  private boolean any;
  private boolean points;
  private boolean commas;
  private boolean spaces;

  /** Whether the plain rules leave one of them as text. */
  private boolean foreign;

  private boolean unusualSign;
  private boolean leadingMinus;
  private boolean noList;
  private boolean allInCents = true;
  private int shortest = Integer.MAX_VALUE;
  private int longest;

  /** The default of the file's delimiter decides whether {@code 3,5} is plain. */
  NumberEvidence(boolean decimalComma) {
    this.decimalComma = decimalComma;
  }

  /** Takes a cell that the plain rules can parse, as they just have. */
  void seePlain(String cell, Numeral parsed) {
    note(cell);
    leadingMinus |= cell.startsWith("-");
    int sign = Math.max(cell.indexOf('.'), cell.indexOf(','));
    if (sign < 0) {
      return;
    }
    boolean comma = cell.charAt(sign) == ',';
    commas |= comma;
    points |= !comma;
    foreign |= parsed.maybeThousands();
    if (cell.length() - sign == Scalar.THOUSANDS_DIGITS + 1 && mayGroup(cell, sign)) {
      candidates.remove(comma ? NumberPattern.SPACE_POINT : NumberPattern.SPACE_COMMA);
      if (comma) {
        candidates.remove(NumberPattern.APOSTROPHE_POINT);
      }
    } else if (comma) {
      candidates.retainAll(WITH_COMMA);
    } else {
      candidates.removeAll(WITH_COMMA);
    }
  }

  private static boolean mayGroup(String cell, int sign) {
    int first = cell.startsWith("-") ? 1 : 0;
    return sign > first && sign - first <= Scalar.THOUSANDS_DIGITS && cell.charAt(first) != '0';
  }

  /** Takes any other cell, and returns whether it is a number in some pattern. */
  boolean see(String written) {
    String cell = withPlainSign(written);
    for (int i = 0; i < cell.length(); i++) {
      char c = cell.charAt(i);
      if (!Character.isDigit(c) && c != '.' && c != ',' && c != '-' && SPACES.indexOf(c) < 0) {
        return false;
      }
    }
    Set<NumberPattern> fitting = EnumSet.allOf(NumberPattern.class);
    fitting.removeIf(pattern -> !pattern.matches(cell));
    if (fitting.isEmpty()) {
      return false;
    }
    note(cell);
    candidates.retainAll(fitting);
    foreign = true;
    points |= cell.contains(".");
    commas |= cell.contains(",");
    spaces |= cell.chars().anyMatch(c -> SPACES.indexOf(c) >= 0);
    unusualSign |= written.endsWith(")") || written.endsWith("-");
    leadingMinus |= written.startsWith("-");
    noList = noList || NO_LIST.matcher(cell).matches();
    return true;
  }

  /** With a minus in front for the sign of typographers or of accountants. */
  static String withPlainSign(String cell) {
    String text = cell.replace('−', '-');
    if (text.startsWith("(") && text.endsWith(")")) {
      return "-" + text.substring(1, text.length() - 1);
    }
    return text.endsWith("-") ? "-" + text.substring(0, text.length() - 1) : text;
  }

  private void note(String cell) {
    any = true;
    allInCents = allInCents && cell.length() > 3 && cell.charAt(cell.length() - 3) == ',';
    shortest = Math.min(shortest, cell.length());
    longest = Math.max(longest, cell.length());
  }

  boolean any() {
    return any;
  }

  /** The decimal sign that the numbers prove, if they do. */
  @Nullable String proof() {
    boolean comma = candidates.stream().anyMatch(WITH_COMMA::contains);
    return comma == !WITH_COMMA.containsAll(candidates) ? null : sign(comma);
  }

  /** Whether each of them, such as {@code 1.234}, could have decimals or thousands. */
  boolean isInDoubt() {
    return !candidates.isEmpty() && proof() == null && (points || commas);
  }

  /** The decimal sign that a file with its delimiter is otherwise taken to have. */
  String usualSign() {
    return sign(decimalComma);
  }

  /** A file with semicolons comes from another locale than one without, and tells nothing of it. */
  private String sign(boolean comma) {
    return (comma ? "decimal comma" : "decimal point") + (decimalComma ? " with semicolons" : "");
  }

  /**
   * Empty if it is in doubt.
   *
   * @param earlier the proofs of earlier files
   * @param known whether the column is known to hold numbers
   */
  Optional<CellSpelling> settle(Set<String> earlier, boolean known) {
    Set<NumberPattern> left = EnumSet.copyOf(candidates);
    boolean wasComma = earlier.contains(sign(true));
    boolean wasPoint = earlier.contains(sign(false));
    if (isInDoubt()) {
      if (wasComma == wasPoint) {
        left.clear();
      } else {
        left.removeIf(pattern -> WITH_COMMA.contains(pattern) != wasComma);
      }
    }
    NumberPattern pattern = left.stream().findFirst().orElse(null);
    if (pattern == null) {
      return foreign ? Optional.empty() : Optional.of(CellSpelling.PLAIN);
    } else if (!foreign && !(WITH_COMMA.contains(pattern) ? points : commas)) {
      return Optional.of(CellSpelling.PLAIN);
    }
    return known || wasComma || wasPoint || !mayBeCodes(pattern)
        ? Optional.of(CellSpelling.of(pattern))
        : Optional.empty();
  }

  /**
   * Such as the grades 4-, the lists 3,5, the telephones 612 345 678, or the addresses
   * 192.168.100.200.
   */
  private boolean mayBeCodes(NumberPattern pattern) {
    if (unusualSign && (leadingMinus || !(points || commas))) {
      return true;
    } else if (pattern == NumberPattern.COMMA_POINT || pattern == NumberPattern.APOSTROPHE_POINT) {
      return false;
    } else if (WITH_COMMA.contains(pattern) ? commas : points) {
      return !(spaces || points || noList || allInCents);
    }
    return shortest == longest || shortest > "123.456.789".length();
  }
}
