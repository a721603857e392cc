package dev.refinery.schemas;

import dev.refinery.model.Pin;
import dev.refinery.model.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/** Notices a header that lacks one column and brings another, as one does after a rename. */
final class Renames {
  private Renames() {}

  /** A sentence that follows the file's name. */
  static Optional<String> advice(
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
        .map(lacking -> advice(lacking, Spelling.byDistance(lacking.getName(), unknown).get(0)));
  }

  private static boolean fills(String name, String column, List<Pin> pins) {
    return SchemaInference.touches(name, column)
        || pins.stream()
            .filter(pin -> SchemaInference.touches(pin.column(), column))
            .flatMap(pin -> Stream.concat(Stream.of(pin.column()), pin.from().stream()))
            .anyMatch(name::equalsIgnoreCase);
  }

  /** A pin without a type would have the type inferred anew, from rejected records too. */
  private static String advice(RowType.RowField column, String brought) {
    String lacking = column.getName();
    String type =
        column.getType().getChildren().isEmpty()
            ? "type: " + Misfit.inYaml(ValueType.of(column.getType()).toString()) + ", "
            : "";
    return "lacks the column \"%s\", which is null in its rows, and brings \"%s\". If the two are one, add to its pin under columns: {%s: {%sfrom: [%s]}}."
        .formatted(lacking, brought, Misfit.inYaml(lacking), type, Misfit.inYaml(brought));
  }
}
