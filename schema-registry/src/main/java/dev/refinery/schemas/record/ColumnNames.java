package dev.refinery.schemas.record;

import dev.refinery.model.PositionColumns;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The names that a table has given out, and those that stand in where Iceberg cannot hold a field's
 * own. A stand-in depends on the field's name alone, so a decoder finds it from the columns.
 */
public final class ColumnNames {
  /**
   * The two ways in which Iceberg spells the path to a struct's fields. The short one leaves out
   * the last {@code element}, its name for what an array holds.
   */
  public record Prefix(String full, String abridged) {
    public static final Prefix TOP = new Prefix("", "");

    public Prefix beneath(String name, int arrays) {
      return new Prefix(
          full + name + ELEMENT.repeat(arrays) + ".",
          abridged + name + ELEMENT.repeat(Math.max(0, arrays - 1)) + ".");
    }
  }

  private static final String ELEMENT = ".element";
  private static final String SUFFIX = "_field";
  private static final Set<String> ICEBERG_RESERVED =
      Set.of(
          "_file",
          "_pos",
          "_partition",
          "_spec_id",
          "_deleted",
          "_row_id",
          "_last_updated_sequence_number",
          "_change_type",
          "_change_ordinal",
          "_commit_snapshot_id");

  private final Set<String> paths = new HashSet<>();
  private final Set<String> parquetNames = new HashSet<>();

  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** The field's name, with a suffix if no table could hold it as it is. */
  public static String usable(String name, boolean topLevel) {
    String folded = fold(name);
    boolean reserved =
        ICEBERG_RESERVED.contains(folded)
            || PositionColumns.ALL.contains(folded)
            || folded.equals(PositionColumns.DEBEZIUM_TIME);
    return name.isBlank() || folded.endsWith(ELEMENT) || (topLevel && reserved)
        ? name + SUFFIX
        : name;
  }

  /** The folded names that the column for a field may have, likeliest first. */
  public static List<String> candidates(String name, boolean topLevel) {
    String usable = usable(name, topLevel);
    return List.of(fold(name), fold(usable), derived(usable));
  }

  /** The name of a field whose own clashes with another column's. */
  public static String derived(String name) {
    String folded = fold(name);
    StringBuilder derived = new StringBuilder();
    folded
        .codePoints()
        .forEach(c -> derived.appendCodePoint(Character.isLetterOrDigit(c) ? c : '_'));
    return derived.append('_').append(Integer.toHexString(folded.hashCode())).toString();
  }

  /** Takes a name, unless Iceberg's paths or Parquet's names would confuse it with another. */
  public boolean claim(Prefix prefix, String name) {
    List<String> spelled = List.of(fold(prefix.full() + name), fold(prefix.abridged() + name));
    String parquetName = fold(prefix.full() + inParquet(name));
    if (spelled.stream().anyMatch(paths::contains) || parquetNames.contains(parquetName)) {
      return false;
    }
    paths.addAll(spelled);
    parquetNames.add(parquetName);
    return true;
  }

  private static String inParquet(String name) {
    StringBuilder written = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (Character.isDigit(c)) {
        written.append(i == 0 ? "_" : "").append(c);
      } else if (Character.isLetter(c) || c == '_') {
        written.append(c);
      } else {
        written.append("_x").append(Integer.toHexString(c));
      }
    }
    return written.toString();
  }
}
