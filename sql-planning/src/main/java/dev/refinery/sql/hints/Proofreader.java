package dev.refinery.sql.hints;

import dev.refinery.model.Place;
import dev.refinery.model.Spelling;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.session.Draft;
import dev.refinery.sql.session.SqlError;
import dev.refinery.sql.text.SqlWords;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Finds the unknown names of one query. The validator stops at the first, so this puts the nearest
 * valid name in its place and asks again. After such a guess only unknown names are believed, as
 * any other error may be the guess's own.
 */
public final class Proofreader {
  private static final int GUESSES_MAX = 20;
  private static final int CANDIDATES_MAX = 8;
  private static final int TABLES_LISTED_MAX = 12;

  private static final String UNKNOWN_VALUE = "CAST(NULL AS STRING)";

  /** A qualifier this short is an alias, not a struct. */
  private static final int ALIAS_CHARS = 2;

  private final Validator validator;
  private final String owner;
  private final Predicate<String> inDoubt;
  private final List<Finding> findings = new ArrayList<>();
  private final Set<String> guessed = new LinkedHashSet<>();

  /** By unknown column, the one that was put in its place, or else itself. */
  private final Map<String, String> columns = new LinkedHashMap<>();

  private Draft draft;
  private boolean valid;

  /**
   * Reads the query.
   *
   * @param owner the table whose SQL or rule it is
   * @param inDoubt the tables and functions that are missing for a mistake of their own
   */
  public Proofreader(Validator validator, String owner, Draft written, Predicate<String> inDoubt) {
    this.validator = validator;
    this.owner = owner;
    this.inDoubt = inDoubt;
    draft = written;
    for (int guesses = 0; guesses <= GUESSES_MAX; guesses++) {
      Optional<SqlError> error = validator.error(draft);
      valid = error.isEmpty();
      Optional<Draft> next = error.flatMap(this::mend);
      if (next.isEmpty()) {
        return;
      }
      draft = next.get();
    }
  }

  public List<Finding> findings() {
    return List.copyOf(findings);
  }

  /** The query with its guesses, if that is valid. */
  public Optional<Draft> mended() {
    return valid ? Optional.of(draft) : Optional.empty();
  }

  public boolean hasGuessed() {
    return !guessed.isEmpty();
  }

  /** The mended query's columns, with those that it would have if its unknown names were right. */
  public RowType withUnknown(RowType mended) {
    List<RowType.RowField> fields = new ArrayList<>(mended.getFields());
    columns.forEach(
        (name, meant) -> {
          int index = mended.getFieldIndex(meant);
          if (fields.stream().noneMatch(field -> field.getName().equalsIgnoreCase(name))) {
            fields.add(
                new RowType.RowField(
                    name, index < 0 ? VarCharType.STRING_TYPE : mended.getTypeAt(index)));
          }
        });
    return new RowType(fields);
  }

  private Optional<Draft> mend(SqlError error) {
    Set<String> known = fields(validator.named(draft)).collect(Collectors.toSet());
    Optional<UnquotedName> unquoted =
        UnquotedName.near(draft.indexOf(error), draft, known)
            .filter(any -> error.isSyntax() || error.missing().isPresent());
    if (unquoted.isPresent()) {
      report(unquoted.get().first(), unquoted.get().sentence());
      return unquoted.map(name -> name.quotedIn(draft));
    } else if (error.isSyntax() && guessed.isEmpty()) {
      findings.add(SyntaxHints.explain(validator, draft, error));
    }
    Integer at = error.missingIn(draft).orElse(null);
    if (at == null) {
      return Optional.empty();
    }
    String name = draft.textAt(at);
    Optional<Draft> next =
        switch (error.missing().orElseThrow().kind()) {
          case TABLE -> table(at);
          case FUNCTION -> function(at, error);
          case QUALIFIER -> qualifier(at);
          case COLUMN -> column(at, error);
        };
    guessed.add(name);
    return next;
  }

  private Optional<Draft> table(int at) {
    String name = draft.textAt(at);
    if (inDoubt.test(name)) {
      return blameless(at);
    }
    List<String> tables =
        validator.readable().stream()
            .map(Input::name)
            .filter(it -> !it.equals(owner) && isPlain(it))
            .distinct()
            .sorted()
            .toList();
    List<String> others = words().filter(word -> !word.equals(owner)).toList();
    Optional<String> meant = nearest(at, Stream.concat(tables.stream(), others.stream()));
    String choice =
        tables.isEmpty() || tables.size() > TABLES_LISTED_MAX
            ? " Correct the name, or add the table to refinery.yaml."
            : " It may read " + String.join(", ", tables) + ".";
    report(at, "there is no table \"%s\".%s".formatted(name, offerOr(meant, choice)));
    return meant.map(it -> renamed(at, it));
  }

  private Optional<Draft> function(int at, SqlError error) {
    String name = draft.textAt(at);
    if (inDoubt.test(name) || inDoubt.test(name.toLowerCase(Locale.ROOT))) {
      return blameless(at);
    }
    List<String> known = validator.session().functionNames();
    Optional<String> meant =
        known.stream().anyMatch(name::equalsIgnoreCase)
            ? Optional.empty()
            : firstValid(
                at,
                at,
                Stream.concat(
                        Spelling.near(name, known).stream(),
                        known.stream()
                            .filter(it -> it.endsWith("_" + name.toUpperCase(Locale.ROOT))))
                    .toList(),
                UnaryOperator.identity());
    report(
        at,
        "there is no function %s.%s"
            .formatted(
                error.missing().orElseThrow().written(),
                ForeignFunctions.hint(name)
                    .orElse(
                        offerOr(
                            meant,
                            " Check its name and its arguments. A function of your own is declared"
                                + " under `functions`."))));
    return meant.map(it -> draft.replace(at, at, it));
  }

  /** In {@code o.id}, SQL does not tell a mistaken alias from a struct that is yet to come. */
  private Optional<Draft> qualifier(int at) {
    String name = draft.textAt(at);
    List<Input> named = validator.named(draft);
    boolean isColumn = named.stream().anyMatch(input -> has(input, name));
    if (isColumn && (guessed.contains(name) || !validator.namedStandIns(draft).isEmpty())) {
      return unknownValue(at);
    }
    List<String> aliases = Spelling.byDistance(name, aliases(named));
    Optional<String> fitting = firstValid(at, draft.endOfPath(at), aliases, SqlWords::quote);
    Optional<String> meant = fitting.or(() -> firstValid(at, at, aliases, SqlWords::quote));
    String unknown = "no table or alias is called \"%s\".".formatted(name);
    boolean mayGrow = named.stream().anyMatch(Input::inferred);
    if (isColumn && fitting.isEmpty()) {
      report(
          at,
          "\"%s\" is a column without fields, or one of several tables. Read JSON text with JSON_VALUE, UNNEST an array, or put its table's alias before it."
              .formatted(name));
      return unknownValue(at);
    } else if (validator.readable().stream()
        .anyMatch(input -> input.name().equals(name) && has(input, draft.textAt(at + 2)))) {
      report(
          at,
          "the table %s has no such name here.%s"
              .formatted(name, offerOr(fitting, " Join it, or leave its name out.")));
      return fitting.map(it -> renamed(at, it)).or(() -> unknownValue(at));
    } else if (isColumn
        || !mayGrow
        || draft.textAt(at + 2).equals("*")
        || isAlias(name, fitting, meant, named)) {
      report(
          at,
          unknown
              + offerOr(meant, " Name one that FROM has.")
              + (mayGrow && name.length() > ALIAS_CHARS
                  ? " If it is a struct that is yet to come, put its table's name or alias before"
                      + " it."
                  : ""));
      return meant.map(it -> renamed(at, it));
    }
    Optional<String> struct = nearest(at, fields(named));
    Place place = draft.placeOf(at);
    findings.add(
        new Finding(
            name,
            place,
            unknown + Spelling.offer(struct),
            Optional.of(Waiting.forStruct(owner, place, name, struct))));
    return struct.map(it -> renamed(at, it)).or(() -> unknownValue(at));
  }

  /**
   * {@code fitting} is an alias or a table that has the column behind the dot, and {@code meant}
   * any. A query without aliases has no need of qualifiers, so there it takes more to be one.
   */
  private static boolean isAlias(
      String name, Optional<String> fitting, Optional<String> meant, List<Input> named) {
    Predicate<String> isTable = it -> named.stream().anyMatch(input -> input.name().equals(it));
    Predicate<String> isNear = it -> !Spelling.near(it, List.of(name)).isEmpty();
    return name.length() <= ALIAS_CHARS
        || meant.filter(isTable.negate().and(isNear).or(name::equalsIgnoreCase)).isPresent()
        || fitting.filter(isTable.negate().or(isNear).or(it -> it.startsWith(name))).isPresent();
  }

  private Optional<Draft> column(int at, SqlError error) {
    String name = draft.textAt(at);
    List<Input> named = validator.named(draft);
    Place place = draft.placeOf(at);
    String missing = error.message().replaceFirst("; did you mean.*", "") + ".";
    if (!SqlWords.find(draft.text(), Set.of("UNNEST")).isEmpty()
        && named.stream().anyMatch(input -> Fields.hasElementsOfOnly(name, input.columns()))) {
      findings.add(
          new Finding(name, place, missing, Optional.of(Waiting.forOnlyField(owner, place, name))));
      return Optional.empty();
    }

    Optional<String> meant = nearest(at, Stream.concat(fields(named), words()));
    columns.put(name, meant.orElse(name));
    List<Input> standIns = validator.namedStandIns(draft);
    boolean seen = named.stream().noneMatch(Input::provisional);
    if (guessed.contains(name)) {
      // It may be missing only because a guess has renamed it.
      return meant.map(it -> renamed(at, it)).or(() -> unknownValue(at));
    } else if (meant.filter(name::equalsIgnoreCase).isPresent()
        && standIns.stream().noneMatch(Input::provisional)) {
      // Records' fields match without regard to letter case, so this one can never come.
      report(at, missing + " Names are case-sensitive." + Spelling.offer(meant));
    } else if (seen && isGivenBySelect(at)) {
      report(
          at,
          missing
              + " A name given with AS is not known in the rest of its SELECT. Repeat the"
              + " expression here.");
      return unknownValue(at);
    } else if ((error.isOfNestedField() && !standIns.isEmpty())
        || validator.isMendedByField(draft, error, name)) {
      findings.add(
          new Finding(
              name,
              place,
              missing + Spelling.offer(meant),
              Optional.of(Waiting.forColumn(owner, place, name, meant.stream().toList()))));
    } else {
      report(
          at,
          missing
              + offerOr(
                  meant, " Correct the name, or select it in the table or subquery that is read."));
    }
    return meant.map(it -> renamed(at, it)).or(() -> unknownValue(at));
  }

  /** As in {@code SELECT YEAR(d) AS y ... WHERE y > 2030}. */
  private boolean isGivenBySelect(int at) {
    int first = draft.find(draft.textAt(at), 0).orElseThrow();
    return first < at
        && draft.startOfPath(at) == at
        && draft.textAt(first - 1).equalsIgnoreCase("AS")
        && IntStream.range(first, at).noneMatch(it -> draft.textAt(it).equalsIgnoreCase("SELECT"));
  }

  private Optional<Draft> blameless(int at) {
    String name = draft.textAt(at);
    findings.add(
        new Finding(name, draft.placeOf(at), "", Optional.of(Waiting.forTable(owner, name))));
    return Optional.empty();
  }

  private void report(int at, String sentence) {
    findings.add(Finding.mistake(draft.textAt(at), draft.placeOf(at), sentence));
  }

  private Optional<String> nearest(int at, Stream<String> names) {
    String wrong = draft.textAt(at);
    List<String> others = names.filter(name -> !name.equals(wrong)).toList();
    return firstValid(at, at, Spelling.near(wrong, others), SqlWords::quote);
  }

  /** The first name with which, at {@code at}, the tokens up to {@code last} are all known. */
  private Optional<String> firstValid(
      int at, int last, List<String> names, UnaryOperator<String> spelling) {
    return names.stream()
        .limit(CANDIDATES_MAX)
        .filter(name -> validator.knows(draft.replace(at, at, spelling.apply(name)), at, last))
        .findFirst();
  }

  private Draft renamed(int at, String name) {
    return draft.replace(at, at, SqlWords.quote(name));
  }

  private Optional<Draft> unknownValue(int at) {
    int last = draft.endOfPath(at);
    guessed.add(draft.textAt(last));
    columns.putIfAbsent(draft.textAt(last), draft.textAt(last));
    return Optional.of(draft.replace(draft.startOfPath(at), last, UNKNOWN_VALUE));
  }

  /** The names that may stand for a table: its own, and those behind it or behind a subquery. */
  private Collection<String> aliases(List<Input> named) {
    Set<String> tables = new LinkedHashSet<>();
    named.forEach(input -> tables.add(input.name()));
    Set<String> aliases = new LinkedHashSet<>();
    boolean inFrom = false;
    for (int index = 0; index < draft.tokens().size(); index++) {
      String word = draft.textAt(index);
      String before =
          draft.textAt(index - (draft.textAt(index - 1).equalsIgnoreCase("AS") ? 2 : 1));
      if (word.matches("(?i)FROM|JOIN|SELECT")) {
        inFrom = !word.equalsIgnoreCase("SELECT");
      } else if (before.matches("(?i)FROM|JOIN")) {
        tables.add(word);
      } else if ((tables.contains(before) || (inFrom && before.equals(")")))
          && !word.matches("(?i)AS|ON|AND|OR|WHERE|GROUP|ORDER|LEFT|RIGHT|INNER|FULL|CROSS")) {
        aliases.add(word);
      }
    }
    return Stream.concat(aliases.stream(), tables.stream()).filter(Proofreader::isPlain).toList();
  }

  private Stream<String> words() {
    return SqlWords.names(draft.text()).stream();
  }

  private static Stream<String> fields(List<Input> inputs) {
    return inputs.stream().map(Input::columns).flatMap(Fields::names);
  }

  private static boolean has(Input input, String column) {
    return input.columns().getFieldIndex(column) >= 0;
  }

  /** Unlike a sign, or the name under which a rule's row is declared. */
  private static boolean isPlain(String name) {
    return name.matches("[\\p{L}_][\\p{L}\\p{N}_]*");
  }

  private static String offerOr(Optional<String> meant, String otherwise) {
    return meant.isPresent() ? Spelling.offer(meant) : otherwise;
  }
}
