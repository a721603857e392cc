package dev.refinery.lake;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The fewest drops and additions, at any depth, that turn one schema into another. Every other
 * field keeps its id. A field of another type gets a new one, and every row is then written again.
 */
public final class SchemaEdit {
  /** A null parent is the table itself. */
  private record Addition(@Nullable String parent, Types.NestedField field) {}

  private final Schema current;
  private final Schema wanted;
  private final List<String> dropped = new ArrayList<>();
  private final List<Addition> added = new ArrayList<>();

  /** The fields of each struct whose order will be wrong, as they should come. */
  private final List<String> reordered = new ArrayList<>();

  SchemaEdit(Schema current, Schema wanted) {
    this.current = current;
    this.wanted = wanted;
    compare(null, current.asStruct(), wanted.asStruct());
  }

  /** By their full names. */
  List<String> dropped() {
    return dropped;
  }

  void applyTo(Transaction transaction) {
    if (!dropped.isEmpty() || !added.isEmpty()) {
      UpdateSchema update = transaction.updateSchema();
      dropped.forEach(update::deleteColumn);
      added.forEach(it -> update.addColumn(it.parent(), it.field().name(), it.field().type()));
      update.commit();
    }
    if (!reordered.isEmpty()) {
      UpdateSchema order = transaction.updateSchema();
      Lists.reverse(reordered).forEach(order::moveFirst);
      order.commit();
    }
  }

  private void compare(@Nullable String parent, Types.StructType from, Types.StructType to) {
    List<String> order = new ArrayList<>();
    for (Types.NestedField field : from.fields()) {
      Types.NestedField other = to.field(field.name());
      if (other != null && canBecome(field.type(), other.type())) {
        order.add(field.name());
        compareBeneath(field, other);
      } else {
        dropped.add(current.findColumnName(field.fieldId()));
      }
    }
    Set<String> kept = Set.copyOf(order);
    for (Types.NestedField field : to.fields()) {
      if (!kept.contains(field.name())) {
        added.add(new Addition(parent, field));
        order.add(field.name());
      }
    }
    if (!order.equals(Lists.transform(to.fields(), Types.NestedField::name))) {
      to.fields().forEach(field -> reordered.add(wanted.findColumnName(field.fieldId())));
    }
  }

  private void compareBeneath(Types.NestedField from, Types.NestedField to) {
    if (from.type().isStructType()) {
      compare(
          current.findColumnName(from.fieldId()),
          from.type().asStructType(),
          to.type().asStructType());
    } else if (from.type().isNestedType()) {
      compareBeneath(content(from.type()), content(to.type()));
    }
  }

  /** Whether the two differ at most in the fields of their structs. */
  private static boolean canBecome(Type from, Type to) {
    if (from.typeId() != to.typeId() || from.isPrimitiveType()) {
      return isSame(from, to);
    }
    return from.isStructType()
        || ((from.isListType() || isSame(from.asMapType().keyType(), to.asMapType().keyType()))
            && content(from).isOptional() == content(to).isOptional()
            && canBecome(content(from).type(), content(to).type()));
  }

  /** A list's element, or a map's value. */
  public static Types.NestedField content(Type collection) {
    List<Types.NestedField> parts = collection.asNestedType().fields();
    return parts.get(parts.size() - 1);
  }

  /** Compares as Flink types, which carry no field ids. */
  private static boolean isSame(Type one, Type other) {
    return FlinkSchemaUtil.convert(one).equals(FlinkSchemaUtil.convert(other));
  }
}
