package dev.refinery.schemas.infer;

import static java.util.stream.Collectors.joining;

import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Spelling;
import dev.refinery.schemas.fields.Misfit;
import dev.refinery.schemas.values.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/** Notices a header that lacks one column and brings another, as one does after a rename. */
final class SwappedColumn {
  private SwappedColumn() {}

  /** A sentence that follows the file's name. */
  static Optional<Advice> advice(
      List<String> header, List<RowType.RowField> columns, List<Pin> pins) {
    List<String> unknown =
        header.stream()
            .filter(
                name -> columns.stream().noneMatch(column -> fills(name, column.getName(), pins)))
            .toList();
    return columns.stream()
        .filter(column -> !unknown.isEmpty() && !column.getName().matches("_field\\d*"))
        .filter(column -> header.stream().noneMatch(name -> fills(name, column.getName(), pins)))
        .findFirst()
        .map(
            lacking ->
                message(lacking, Spelling.byDistance(lacking.getName(), unknown).get(0), pins))
        .map(AdviceCode.SWAPPED_COLUMN::of);
  }

  private static boolean fills(String name, String column, List<Pin> pins) {
    return SchemaInference.touches(name, column)
        || pins.stream()
            .filter(pin -> SchemaInference.touches(pin.column(), column))
            .flatMap(pin -> Stream.concat(Stream.of(pin.column()), pin.from().stream()))
            .anyMatch(name::equalsIgnoreCase);
  }

  private static String message(RowType.RowField column, String brought, List<Pin> pins) {
    Pin pin =
        pins.stream()
            .filter(it -> it.column().equalsIgnoreCase(column.getName()))
            .findFirst()
            .orElse(new Pin(column.getName(), null, false, List.of(), List.of()));
    StringJoiner settings = new StringJoiner(", ", "{", "}");
    // Without a type, the pin would have one inferred anew, from rejected records too.
    if (column.getType().getChildren().isEmpty()) {
      PinnedType pinned = pin.type();
      ValueType type = pinned == null ? ValueType.of(column.getType()) : ValueType.of(pinned);
      settings.add("type: " + Misfit.inYaml(type.toString()));
    }
    if (pin.required()) {
      settings.add("required: true");
    }
    if (!pin.patterns().isEmpty()) {
      settings.add("pattern: " + list(pin.patterns().stream()));
    }
    settings.add("from: " + list(Stream.concat(pin.from().stream(), Stream.of(brought))));
    return "lacks the column \"%s\", which is null in its rows, and brings \"%s\". If the two are one, pin the column: columns: {%s: %s}"
        .formatted(column.getName(), brought, Misfit.inYaml(pin.column()), settings);
  }

  private static String list(Stream<String> texts) {
    return texts.map(Misfit::inYaml).collect(joining(", ", "[", "]"));
  }
}
