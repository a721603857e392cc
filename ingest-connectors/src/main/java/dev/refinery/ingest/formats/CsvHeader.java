package dev.refinery.ingest.formats;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A CSV file's column names, which turn a row's fields into a JSON object of strings. */
final class CsvHeader {
  /** A column without a name has the empty one; those after the last named column are left out. */
  private final List<SerializedString> names = new ArrayList<>();

  /** By position. Such a column is written only where it has a value, as most are just padding. */
  private final Map<Integer, String> derivedNames = new HashMap<>();

  private final Set<String> nulls;
  private final int width;
  private final char delimiter;

  CsvHeader(List<String> cells, List<String> nulls, CsvLayout layout) {
    this.delimiter = layout.delimiter();
    this.width = cells.size();
    this.nulls = new HashSet<>(nulls);
    Set<String> seen = new HashSet<>();
    for (String cell : cells) {
      String name = CharMatcher.whitespace().trimFrom(cell);
      if (name.indexOf('\0') >= 0) {
        throw new Refusal(
            "its header holds zero bytes. If it is text, set \"encoding\" under \"files\", such as"
                + " utf-16le.");
      }
      if (!name.isEmpty() && !seen.add(name)) {
        throw new Refusal(
            "its header names \""
                + name
                + "\" twice. Rename one column, or give all names in \"header\" and pass over the"
                + " file's own with \"skip\".");
      }
      names.add(new SerializedString(name));
    }
    int number = 0;
    for (int column = 0; column < Math.min(layout.nameable(), width); column++) {
      while (!isNamed(column) && !derivedNames.containsKey(column)) {
        number++;
        String name = number == 1 ? "_field" : "_field" + number;
        if (seen.stream().noneMatch(name::equalsIgnoreCase)) {
          derivedNames.put(column, name);
        }
      }
    }
    while (!names.isEmpty() && !isNamed(names.size() - 1)) {
      names.remove(names.size() - 1);
    }
  }

  /** Whether the row says nothing: it has only empty fields, or is spaces where several belong. */
  boolean isVoid(String[] fields) {
    return fields[0].isEmpty()
        ? Arrays.stream(fields).allMatch(String::isEmpty)
        : fields.length == 1 && names.size() > 1 && fields[0].isBlank();
  }

  /** Why the fields cannot be matched with the names; null if they can. */
  @Nullable String misfit(String[] fields) {
    if (fields.length < names.size()) {
      return "it has %d of the header's %d fields, split at %s (if that is wrong, set \"delimiter\" or \"skip\")"
          .formatted(fields.length, names.size(), CsvLayout.describe(delimiter));
    }
    boolean repeatsHeader = names.size() > 1;
    for (int column = 0; column < fields.length; column++) {
      if (isNamed(column)) {
        repeatsHeader = repeatsHeader && names.get(column).getValue().equals(fields[column]);
      } else if (!fields[column].isBlank()
          && !(fields.length == width && derivedNames.containsKey(column))) {
        return ("field %d, split at %s, has a value but no name in the header (set \"skip\" to the"
                + " number of lines above the header, quote a value that holds the delimiter, or"
                + " set \"delimiter\" or \"header\")")
            .formatted(column + 1, CsvLayout.describe(delimiter));
      }
    }
    return repeatsHeader ? "it repeats the header" : null;
  }

  /** How many fields a whole row has. */
  int size() {
    return names.size();
  }

  /** The name of the column that a field of a row that fits is a value of; null if it is none. */
  @Nullable String columnOf(int column, String field) {
    if (isNull(field)) {
      return null;
    }
    return isNamed(column)
        ? names.get(column).getValue()
        : field.isBlank() ? null : derivedNames.get(column);
  }

  boolean isNull(String field) {
    return field.isEmpty() || (!nulls.isEmpty() && nulls.contains(field));
  }

  void write(String[] fields, JsonGenerator json) throws IOException {
    json.writeStartObject();
    for (int column = 0; column < fields.length; column++) {
      String field = fields[column];
      if (isNamed(column)) {
        json.writeFieldName(names.get(column));
      } else if (field.isBlank()) {
        continue;
      } else {
        json.writeFieldName(requireNonNull(derivedNames.get(column)));
      }
      if (isNull(field)) {
        json.writeNull();
      } else {
        json.writeString(field);
      }
    }
    json.writeEndObject();
  }

  private boolean isNamed(int column) {
    return column < names.size() && names.get(column).charLength() > 0;
  }
}
