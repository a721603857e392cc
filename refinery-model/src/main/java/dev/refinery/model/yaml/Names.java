package dev.refinery.model.yaml;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Names that share one scope. SQL and some file systems ignore letter case, so this does too. */
final class Names {
  static final Pattern VALID = Pattern.compile("[A-Za-z][A-Za-z0-9_]{0,99}");
  static final String RULE = "a letter followed by letters, digits or _, at most 100 in all";

  /** By name, what has it. */
  private final Map<String, String> taken = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** A scope that starts with this one's names and adds none to it. */
  Names nested() {
    Names nested = new Names();
    nested.taken.putAll(taken);
    return nested;
  }

  /** Takes a name that SQL and paths will use; false if it is not fit for them. */
  boolean declare(Setting entry) {
    if (!VALID.matcher(entry.name()).matches()) {
      entry.report("the name \"" + entry.name() + "\" must be " + RULE + ".");
      entry.doubt(entry.name());
      return false;
    }
    if (taken.containsKey(entry.name())) {
      entry.doubt(entry.name());
    }
    take(entry);
    return true;
  }

  void take(Setting entry) {
    take(entry, entry.name(), "");
  }

  /** Takes a name that an entry brings with it. {@code what} reads like "the history of". */
  void takeFor(Setting entry, String name, String what) {
    take(entry, name, what + " ");
  }

  private void take(Setting entry, String name, String what) {
    String owner = what + "\"" + entry.name() + "\"";
    String first = taken.putIfAbsent(name, owner + " on line " + entry.place().line());
    if (first != null) {
      entry.report(
          "the name \"%s\"%s is taken by %s. Rename one."
              .formatted(name, what.isEmpty() ? "" : ", for " + owner + ",", first));
    }
  }
}
