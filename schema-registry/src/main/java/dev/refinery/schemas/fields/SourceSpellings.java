package dev.refinery.schemas.fields;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.values.CellEvidence;
import dev.refinery.schemas.values.CellSpelling;
import dev.refinery.schemas.values.Kind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settles the spellings of a source's text files, one file after the other. */
public final class SourceSpellings {
  private static final int COLUMNS_SHOWN = 10;

  /** Ends the name of a column whose values name things, whatever they look like. */
  private static final Pattern NAMES_CODES =
      Pattern.compile(
          "(?:^|[^\\p{L}]|(?<=\\p{Ll})(?=\\p{Lu}))(?i:ids?|codes?|versions?|ver|build|sku|isbn|serial"
              + "|ref|reference|ip|zip|postcode|phone|telephone|tel|fax|(?<=.)(?:no|nr|number))\\.?$");

  /** Something that a file has proved about a column, such as that the day comes first. Stored. */
  public record Proof(String column, String spelling) {}

  /**
   * What a file's cells come to.
   *
   * @param header for its records; null if the plain rules read them
   * @param proofs those that no earlier file has given
   */
  public record Settled(@Nullable ByteBuffer header, List<Proof> proofs) {}

  private final Field root;
  private final Map<String, Set<String>> proven = new HashMap<>();

  /** By the names that lead to a column. */
  private final Map<List<String>, Set<String>> marks = new LinkedHashMap<>();

  /** Those whose files have values too, which the rows that were observed may not show. */
  private final Set<List<String>> valued = new HashSet<>();

  public SourceSpellings(Field root) {
    this.root = root;
  }

  /** Takes what the files of earlier runs have proved. */
  public void recall(List<Proof> proofs) {
    proofs.forEach(
        proof ->
            proven.computeIfAbsent(proof.column(), any -> new TreeSet<>()).add(proof.spelling()));
  }

  /** For the next file, before its records are observed. */
  public Settled settle(CellEvidence file) {
    List<Proof> proofs = new ArrayList<>();
    Spellings spellings = settle(file, List.of(), file, proofs);
    recall(proofs);
    return new Settled(spellings.isEmpty() ? null : spellings.header(), List.copyOf(proofs));
  }

  private Spellings settle(
      CellEvidence cells, List<String> names, CellEvidence parent, List<Proof> proofs) {
    Map<String, Spellings> fields = new LinkedHashMap<>();
    cells.fields.forEach(
        (name, inner) -> {
          Spellings settled =
              settle(inner, Stream.concat(names.stream(), Stream.of(name)).toList(), cells, proofs);
          if (!settled.isEmpty()) {
            fields.put(name, settled);
          }
        });
    Field field = find(names);
    String column = columnOf(names);
    Kind kind = field == null || field.type == null ? null : field.type.kind();
    Kind known = kind != null && takesMarks(kind) ? kind : null;
    Set<String> earlier = proven.getOrDefault(column, Set.of());
    CellSpelling spelling = cells.settle(known, proofBeside(cells, names, parent).orElse(earlier));
    if (known == null && spelling.restates() && namesCodes(String.join(".", names))) {
      spelling = CellSpelling.TEXT;
    }
    String proof = cells.proof();
    if (spelling != CellSpelling.TEXT && proof != null && !earlier.contains(proof)) {
      proofs.add(new Proof(column, proof));
    }
    if (spelling != CellSpelling.TEXT && !cells.marks.isEmpty()) {
      marks.computeIfAbsent(names, any -> new LinkedHashSet<>()).addAll(cells.marks);
      if (spelling != CellSpelling.MARKS) {
        valued.add(names);
      }
    }
    return new Spellings(spelling.restates() || !cells.marks.isEmpty() ? spelling : null, fields);
  }

  /**
   * The spelling that the columns beside this one agree on. It yields to the column's own past,
   * unless it is news for one of them too: then the file comes from another locale.
   */
  private Optional<Set<String>> proofBeside(
      CellEvidence cells, List<String> names, CellEvidence parent) {
    if (!cells.isInDoubt()) {
      return Optional.empty();
    }
    Set<String> beside = new TreeSet<>();
    boolean applies = proven.getOrDefault(columnOf(names), Set.of()).size() != 1;
    for (Map.Entry<String, CellEvidence> other : parent.fields.entrySet()) {
      if (other.getValue().speaksFor(cells) && !namesCodes(other.getKey())) {
        Set<String> proof = Set.of(requireNonNull(other.getValue().proof()));
        List<String> path = new ArrayList<>(names);
        path.set(path.size() - 1, other.getKey());
        applies |= !proven.getOrDefault(columnOf(path), proof).equals(proof);
        beside.addAll(proof);
      }
    }
    return applies && beside.size() == 1 && beside.stream().noneMatch(cells::isUsual)
        ? Optional.of(beside)
        : Optional.empty();
  }

  private String columnOf(List<String> names) {
    return ColumnNames.fold(String.join(".", pathOf(names)));
  }

  static boolean namesCodes(String column) {
    return NAMES_CODES.matcher(column).find();
  }

  /** Whether a mark stands for null in this field, which is in a record with spellings. */
  public static boolean takesMarks(Field field, CellSpelling spelling) {
    if (field.type != null) {
      return takesMarks(field.type.kind()) || field.type.kind().holdsFields();
    } else if (spelling == CellSpelling.TEXT || field.tentative.kinds() == 0) {
      return false;
    }
    // Marks alone do not tell the type, so they wait for it, unless the row needs a value there.
    return spelling != CellSpelling.MARKS || !(field.leadsToKey || isRequired(field));
  }

  private static boolean takesMarks(Kind kind) {
    return kind.isNumber() || kind.isTemporal() || kind == Kind.BOOLEAN;
  }

  private static boolean isRequired(Field field) {
    return field.parent != null
        && field.parent.requirements.stream().anyMatch(it -> it.literal().equals(field));
  }

  /** What to say of the marks, once the files have been observed. */
  public Stream<Advice> advice() {
    List<String> nulls = new ArrayList<>();
    List<String> waiting = new ArrayList<>();
    marks.forEach(
        (names, seen) -> {
          Field field = find(names);
          String found =
              seen.stream()
                      .map(mark -> '"' + (mark.isEmpty() ? " " : mark) + '"')
                      .collect(joining(" and "))
                  + " in "
                  + String.join(".", pathOf(names));
          if (field == null || !field.deservesColumn()) {
            (valued.contains(names) ? nulls : waiting).add(found);
          } else if (takesMarks(field.inferredType().kind())) {
            nulls.add(found);
          }
        });
    return Stream.concat(
        sentence("marks of a missing value are null: %s.", nulls)
            .map(AdviceCode.MISSING_VALUES::of),
        sentence(
                "marks of a missing value make no column until a value comes: %s. If they are text,"
                    + " pin the column as string.",
                waiting)
            .map(AdviceCode.ONLY_MARKS::of));
  }

  private static Stream<String> sentence(String format, List<String> found) {
    String shown = found.stream().limit(COLUMNS_SHOWN).collect(joining("; "));
    String more = "; and more in " + (found.size() - COLUMNS_SHOWN) + " other columns";
    return found.isEmpty()
        ? Stream.empty()
        : Stream.of(format.replace("%s", found.size() > COLUMNS_SHOWN ? shown + more : shown));
  }

  /** The field that holds the text at this place, if it has been met. */
  private @Nullable Field find(List<String> names) {
    Field field = root;
    for (String name : names) {
      field = field == null ? null : field.find(name);
    }
    return field != null && field.inferredType().kind() == Kind.STRUCT
        ? field.find(Encoding.XML_TEXT)
        : field;
  }

  /** With the names that pins give, so that a column keeps its proofs under another header. */
  private List<String> pathOf(List<String> names) {
    List<String> path = new ArrayList<>();
    Field field = root;
    for (String name : names) {
      field = field == null ? null : field.find(name);
      path.add(field == null ? ColumnNames.usable(name, path.isEmpty()) : field.name);
    }
    return path;
  }
}
