package dev.refinery.ingest.files;

import java.util.Comparator;

/**
 * Orders names as text, but their runs of digits as numbers: {@code 9.csv} before {@code 10.csv}.
 */
public final class NameOrder implements Comparator<String> {
  @Override
  public int compare(String left, String right) {
    int i = 0;
    int j = 0;
    while (i < left.length() && j < right.length()) {
      int order;
      if (isDigit(left, i) && isDigit(right, j)) {
        int leftEnd = endOfNumber(left, i);
        int rightEnd = endOfNumber(right, j);
        order = compareNumbers(significant(left, i, leftEnd), significant(right, j, rightEnd));
        i = leftEnd;
        j = rightEnd;
      } else {
        order = Integer.compare(rank(left.charAt(i++)), rank(right.charAt(j++)));
      }
      if (order != 0) {
        return order;
      }
    }
    int order = Integer.compare(left.length() - i, right.length() - j);
    // Only leading zeros are left to tell them apart.
    return order != 0 ? order : left.compareTo(right);
  }

  /** A name ends at its extension's dot, so it comes before its copies such as {@code a (1)}. */
  private static int rank(char sign) {
    return sign == '.' ? -1 : sign;
  }

  private static int compareNumbers(String left, String right) {
    return left.length() == right.length()
        ? left.compareTo(right)
        : Integer.compare(left.length(), right.length());
  }

  private static String significant(String name, int start, int end) {
    int first = start;
    while (first < end && name.charAt(first) == '0') {
      first++;
    }
    return name.substring(first, end);
  }

  private static int endOfNumber(String name, int start) {
    int end = start;
    while (end < name.length() && isDigit(name, end)) {
      end++;
    }
    return end;
  }

  private static boolean isDigit(String name, int index) {
    return name.charAt(index) >= '0' && name.charAt(index) <= '9';
  }
}
