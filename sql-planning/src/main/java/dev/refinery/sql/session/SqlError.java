package dev.refinery.sql.session;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import dev.refinery.model.Spelling;
import dev.refinery.sql.schema.Input;
import java.util.Collection;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the user needs of a planner's exception: the cause in a sentence, and its place.
 *
 * @param line from 1, like {@code column}
 */
public record SqlError(String message, int line, int column) {
  public static final String QUOTES = "text goes in 'single quotes', and a name in `backticks`.";

  private static final String SYNTAX = "syntax error: ";
  private static final Pattern POSITION =
      Pattern.compile("^(?:From|At) line (\\d+), column (\\d+)(?: to line \\d+, column \\d+)?: ");
  private static final Pattern SYNTAX_POSITION = Pattern.compile(" at line (\\d+), column (\\d+)");

  /** Their messages are not written for a user. */
  private static final List<Class<?>> FAULTS =
      List.of(
          NullPointerException.class,
          ClassCastException.class,
          IndexOutOfBoundsException.class,
          NoSuchElementException.class,
          AssertionError.class);

  /** What the validator can miss, and how it says so. */
  public enum Kind {
    TABLE("Object '(.+?)' not found"),
    /** In {@code home.city}, a struct that no record has had looks like an unknown table. */
    QUALIFIER("(?:Table|Unknown identifier) '(.+?)'(?: not found|$)"),
    COLUMN("(?:Column|Unknown field) '(.+?)'(?: not found|$)"),
    FUNCTION("No match found for function signature (.+?)\\.?$");

    private final Pattern message;

    Kind(String message) {
      this.message = Pattern.compile(message);
    }
  }

  /** {@code written} may be a path, or a call with its arguments' types. */
  public record Missing(Kind kind, String written) {
    /** The one name of it that is unknown. */
    public String name() {
      return switch (kind) {
        case TABLE -> written;
        case QUALIFIER -> written.replaceFirst("\\..*", "");
        case COLUMN -> written.replaceFirst(".*\\.", "");
        case FUNCTION -> written.replaceFirst("\\(.*", "");
      };
    }
  }

  public static SqlError of(Throwable failure) {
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
              message.substring(position.end()),
              Integer.parseInt(position.group(1)),
              Integer.parseInt(position.group(2)));
        }
      }
    }
    Throwable root = Throwables.getRootCause(failure);
    if (FAULTS.stream().anyMatch(fault -> fault.isInstance(root))) {
      return new SqlError(
          "the planner failed on it (%s). Leave parts of it out to find the one at fault, and write that another way."
              .formatted(
                  root.toString().lines().findFirst().orElseThrow().replace("java.lang.", "")),
          1,
          1);
    }
    if (message.startsWith("Non-query expression")) {
      return new SqlError(SYNTAX + "a query starts with SELECT or WITH.", 1, 1);
    }
    Matcher position = SYNTAX_POSITION.matcher(message);
    return position.find()
        ? new SqlError(
            SYNTAX + position.replaceFirst(""),
            Integer.parseInt(position.group(1)),
            Integer.parseInt(position.group(2)))
        : new SqlError(call + message, 1, 1);
  }

  public boolean isSyntax() {
    return message.startsWith(SYNTAX);
  }

  public boolean isNotOneQuery() {
    return message.startsWith("Unsupported SQL query");
  }

  public Optional<Missing> missing() {
    for (Kind kind : Kind.values()) {
      Matcher name = kind.message.matcher(message);
      if (name.lookingAt()) {
        return Optional.of(new Missing(kind, name.group(1)));
      }
    }
    return Optional.empty();
  }

  public Optional<String> missingTable() {
    return missing().filter(name -> name.kind() == Kind.TABLE).map(Missing::name);
  }

  /** The path of a column, or of a struct, that is unknown. */
  public Optional<String> missingColumn() {
    return missing()
        .filter(name -> name.kind() == Kind.COLUMN || name.kind() == Kind.QUALIFIER)
        .map(Missing::written);
  }

  public boolean isOfNestedField() {
    return message.startsWith("Unknown field") || missingColumn().orElse("").contains(".");
  }

  /** The index of the token that is the unknown name. A name in backticks may have dots. */
  public Optional<Integer> missingIn(Draft draft) {
    int from = draft.indexOf(this);
    return missing()
        .flatMap(
            name ->
                Stream.of(name.written(), name.name())
                    .flatMap(text -> draft.find(text, from).stream())
                    .min(Integer::compare)
                    .or(() -> draft.find(name.name(), 0)));
  }

  int offsetIn(String sql) {
    int start =
        Pattern.compile("\r\n?|\n")
            .matcher(sql)
            .results()
            .limit(line - 1L)
            .mapToInt(MatchResult::end)
            .max()
            .orElse(0);
    return start + column - 1;
  }

  /** The message as a sentence, with the nearest name if it is about a missing one. */
  public String explain(Collection<Input> inputs) {
    String sentence = message.endsWith(".") || message.endsWith("?") ? message : message + ".";
    if (isSyntax() && message.contains("\\\"")) {
      return SYNTAX + QUOTES;
    }
    if (isSyntax()) {
      return sentence
          + " Close each quote and parenthesis. A name that has a space, or is also a keyword,"
          + " needs `backticks`.";
    }
    if (isNotOneQuery()) {
      return "it must be one SELECT, and nothing else.";
    }
    if (message.contains("is not being grouped")) {
      return sentence + " Add it to GROUP BY, or put it in an aggregate such as MAX.";
    }
    if (message.endsWith("is ambiguous")) {
      return sentence + " Put its table's name or alias before it.";
    }
    if (message.startsWith("Cannot apply 'DATE_FORMAT'")) {
      return sentence + " CAST a date AS TIMESTAMP first.";
    }
    if (message.matches("(?s)Cannot apply '[-+]' to arguments of type '<(DATE|TIMESTAMP).*")) {
      return sentence
          + " Add days as in d + INTERVAL '30' DAY, and count them with TIMESTAMPDIFF(DAY, earlier,"
          + " later).";
    }
    if (message.startsWith("Cannot apply")) {
      return sentence + " CAST the value, or pin its column's type under the source's `columns`.";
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

  private static List<String> columnsOf(Collection<Input> inputs) {
    return inputs.stream().flatMap(input -> input.columns().getFieldNames().stream()).toList();
  }
}
