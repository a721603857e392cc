package dev.refinery.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import dev.refinery.model.Place;
import dev.refinery.model.Spelling;
import dev.refinery.model.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the user needs of a planner's exception: the cause in a sentence, and its line. */
record SqlError(String message, int line) {
  private static final Pattern POSITION =
      Pattern.compile("^(?:From|At) line (\\d+), column \\d+(?: to line \\d+, column \\d+)?: ");
  private static final Pattern SYNTAX_POSITION = Pattern.compile(" at line (\\d+), column \\d+");
  private static final Pattern MISSING_TABLE = Pattern.compile("^Object '([^']+)' not found");

  /** In {@code home.city}, a struct that no record has had looks like an unknown table. */
  private static final Pattern MISSING_COLUMN =
      Pattern.compile(
          "^(?:Column '(.+?)' not found|Unknown field '(.+?)'|Table '(.+?)' not found)");

  static SqlError of(Throwable failure) {
    String message = failure.toString();
    String call = "";
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause.getMessage() != null && !cause.getMessage().isBlank()) {
        message = cause.getMessage().strip().lines().findFirst().orElseThrow();
        if (message.equals("Invalid function call:")) {
          call = "In " + cause.getMessage().strip().lines().skip(1).collect(joining(" ")) + ": ";
        }
        Matcher position = POSITION.matcher(message);
        if (position.find()) {
          return new SqlError(
              message.substring(position.end()), Integer.parseInt(position.group(1)));
        }
      }
    }
    Matcher position = SYNTAX_POSITION.matcher(message);
    return position.find()
        ? new SqlError(
            "syntax error: "
                + position.replaceFirst("")
                + " A name that is also a keyword needs `backticks`.",
            Integer.parseInt(position.group(1)))
        : new SqlError(call + message, 1);
  }

  Optional<String> missingTable() {
    return MISSING_TABLE.matcher(message).results().map(match -> match.group(1)).findFirst();
  }

  Optional<String> missingColumn() {
    return MISSING_COLUMN
        .matcher(message)
        .results()
        .flatMap(match -> Stream.of(match.group(1), match.group(2), match.group(3)))
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** What a table waits for after this error, which must be of a missing column. */
  Waiting waiting(String table, Place place, Collection<String> known) {
    String name = missingColumn().orElseThrow();
    return message.startsWith("Table ")
        ? Waiting.forStruct(table, place, name, known)
        : Waiting.forColumn(table, place, name, known);
  }

  Place place(Sql sql) {
    return new Place(sql.place().file(), sql.place().line() + line - 1);
  }

  /** The message as a sentence, with the nearest name if it is about a missing one. */
  String explain(Collection<Input> inputs) {
    String sentence = message.endsWith(".") || message.endsWith("?") ? message : message + ".";
    if (message.startsWith("Illegal use of 'NULL'")) {
      return sentence + " Give it a type, as in CAST(NULL AS STRING).";
    }
    if (message.startsWith("unexpected correlate variable")
        || message.startsWith("There are not enough rules")) {
      return "Flink cannot plan it, as happens with UNNEST in a subquery, or with an ON that names"
          + " both of its sides. Write CROSS JOIN UNNEST, with the condition in WHERE.";
    }
    if (message.equals("Type mismatch:")) {
      return "Flink cannot plan it, as happens with LEFT JOIN UNNEST ... WITH ORDINALITY. Put a"
          + " CROSS JOIN UNNEST in a subquery, and LEFT JOIN to that by key.";
    }
    if (message.contains("did you mean")) {
      return sentence;
    }
    return sentence
        + missingTable()
            .map(name -> Spelling.didYouMean(name, inputs.stream().map(Input::name).toList()))
            .or(() -> missingColumn().map(name -> Spelling.didYouMean(name, columnsOf(inputs))))
            .orElse("");
  }

  static List<String> columnsOf(Collection<Input> inputs) {
    return inputs.stream().flatMap(input -> input.columns().getFieldNames().stream()).toList();
  }
}
