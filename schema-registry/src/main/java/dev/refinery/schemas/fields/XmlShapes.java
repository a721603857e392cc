package dev.refinery.schemas.fields;

import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.decode.json.JsonTree;
import dev.refinery.schemas.decode.json.JsonTree.Members;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Restates an XML record in the shape of its columns. An element is plain text in one file and has
 * attributes in the next, and its column must stay what SQL already knows it as.
 */
public final class XmlShapes {
  /** Ends the name of the column for what an element has besides the text that its own holds. */
  static final String REST = "_fields";

  private enum Shape {
    TEXT,
    STRUCT,
    ANY
  }

  private XmlShapes() {}

  public static Document fit(Document record, Field root, JsonDocuments json) throws Fault {
    if (JsonTree.parse(record.json(), json) instanceof Members fields) {
      Members fitted = fit(fields, root);
      if (!fitted.equals(fields)) {
        return new Document(JsonTree.toBytes(fitted), record.encoding(), record.declared());
      }
    }
    return record;
  }

  private static Members fit(Members element, Field struct) throws Fault {
    Map<String, @Nullable Object> fitted = new LinkedHashMap<>();
    for (String name : element.names()) {
      put(name, element.get(name), struct, fitted);
    }
    return new Members(fitted);
  }

  private static void put(
      String name, @Nullable Object value, Field parent, Map<String, @Nullable Object> fitted)
      throws Fault {
    if (fitted.containsKey(name)) {
      throw new Fault(
          Fault.Rule.DUPLICATE_FIELD,
          "the element %s has the name of the column for another element's attributes"
              .formatted(Fault.excerpt(name)));
    }
    Field field = parent.find(name);
    if (field == null || shapeOf(field) == Shape.ANY) {
      fitted.put(name, value);
    } else if (value instanceof List && field.hasColumn() && field.arrays == 0 && isEmpty(value)) {
      // Such elements asked for no column when they came, so they cannot ask for an array later.
      fitted.put(name, null);
    } else if (shapeOf(field) == Shape.STRUCT) {
      fitted.put(name, each(value, one -> asStruct(one, field)));
    } else {
      fitted.put(name, each(value, XmlShapes::text));
      Object rest = each(value, XmlShapes::rest);
      if (rest instanceof List<?> all ? all.stream().anyMatch(Objects::nonNull) : rest != null) {
        put(field.name + REST, rest, parent, fitted);
      }
    }
  }

  private static boolean isEmpty(@Nullable Object value) {
    if (value instanceof List<?> repeated) {
      return repeated.stream().allMatch(XmlShapes::isEmpty);
    }
    return value instanceof Members fields
        ? fields.byName().values().stream().allMatch(XmlShapes::isEmpty)
        : value == null;
  }

  /** What the column or a pin says, or else the first record that had the element. */
  private static Shape shapeOf(Field field) {
    if (field.type == null && !field.scalarOnly && !field.evidence.hasSeenValue()) {
      return field.children().stream().anyMatch(child -> child.declared) ? Shape.STRUCT : Shape.ANY;
    }
    return switch (field.inferredType().kind()) {
      case STRUCT -> Shape.STRUCT;
      case MAP, JSON -> Shape.ANY;
      default -> Shape.TEXT;
    };
  }

  private interface Restating {
    @Nullable Object apply(@Nullable Object element) throws Fault;
  }

  private static @Nullable Object each(@Nullable Object value, Restating restating) throws Fault {
    if (!(value instanceof List<?> repeated)) {
      return restating.apply(value);
    }
    List<@Nullable Object> restated = new ArrayList<>();
    for (Object element : repeated) {
      restated.add(restating.apply(element));
    }
    return restated;
  }

  private static @Nullable Object asStruct(@Nullable Object element, Field struct) throws Fault {
    if (element instanceof String text) {
      return fit(new Members(Collections.singletonMap(Encoding.XML_TEXT, text)), struct);
    }
    return element instanceof Members fields ? fit(fields, struct) : element;
  }

  private static @Nullable Object text(@Nullable Object element) {
    return element instanceof Members fields ? fields.get(Encoding.XML_TEXT) : element;
  }

  private static @Nullable Object rest(@Nullable Object element) {
    if (!(element instanceof Members fields)) {
      return null;
    }
    Map<String, @Nullable Object> rest = new LinkedHashMap<>(fields.byName());
    rest.remove(Encoding.XML_TEXT);
    return rest.isEmpty() ? null : new Members(rest);
  }
}
