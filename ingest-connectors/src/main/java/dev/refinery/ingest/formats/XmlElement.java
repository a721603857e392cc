package dev.refinery.ingest.formats;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.values.CellEvidence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** An element of one XML record, with all that is inside it. */
final class XmlElement {

  private static final Pattern INDENT = Pattern.compile("\\A[ \\t]*+\\n\\s*+");

  /** What a file's elements at one place have, so that each of them is written the same way. */
  static final class Shape {
    private static final int NAMES_MAX = 10_000;

    private final Map<String, Shape> elements = new LinkedHashMap<>();
    private final Map<String, CellEvidence> attributes = new LinkedHashMap<>();
    private final CellEvidence texts = new CellEvidence(Encoding.XML);
    private boolean hasFields;

    /** At the root, how many names the whole file has had. */
    private int names;

    private int attributeNames;

    void include(XmlElement record, Set<String> nulls) {
      include(record, this, nulls);
    }

    /** With the names that the records will have. */
    CellEvidence scan() {
      attributes.forEach((name, values) -> texts.put(fieldOf(name), values));
      elements.forEach((name, inner) -> texts.put(name, inner.scan()));
      return texts;
    }

    private String fieldOf(String attribute) {
      return elements.containsKey(attribute) ? attribute + "_attribute" : attribute;
    }

    private void include(XmlElement element, Shape root, Set<String> nulls) {
      hasFields |= element.hasFields();
      String content = element.hasOwnText || !element.hasFields() ? element.content() : "";
      if (!isNull(content, nulls)) {
        texts.see(content);
      }
      element.attributes.forEach(
          (name, value) -> {
            if (root.attributeNames < NAMES_MAX && !attributes.containsKey(name)) {
              root.attributeNames++;
              attributes.put(name, new CellEvidence(Encoding.XML));
            }
            CellEvidence values = attributes.get(name);
            if (values != null && !isNull(value, nulls)) {
              values.see(value);
            }
          });
      element.children.forEach(
          (name, occurrences) -> {
            if (root.names < NAMES_MAX && !elements.containsKey(name)) {
              root.names++;
              elements.put(name, new Shape());
            }
            Shape inner = elements.get(name);
            if (inner != null) {
              occurrences.forEach(occurrence -> inner.include(occurrence, root, nulls));
            }
          });
    }
  }

  private static final Shape UNSEEN = new Shape();

  private final Map<String, String> attributes = new LinkedHashMap<>();
  private final Map<String, List<XmlElement>> children = new LinkedHashMap<>();

  /** All of the record's text, of which this element's is one stretch. */
  private final StringBuilder text;

  private final int start;
  private int end;
  private boolean hasOwnText;

  private XmlElement(StringBuilder text) {
    this.text = text;
    this.start = text.length();
  }

  /** Reads from the start of a record's element to its end. */
  static XmlElement read(XMLStreamReader xml) throws XMLStreamException {
    return new Reading(xml).element();
  }

  private boolean hasFields() {
    return !attributes.isEmpty() || !children.isEmpty();
  }

  void writeFields(Shape shape, Set<String> nulls, JsonGenerator json) throws IOException {
    json.writeStartObject();
    for (Map.Entry<String, String> attribute : attributes.entrySet()) {
      json.writeFieldName(shape.fieldOf(attribute.getKey()));
      writeText(attribute.getValue(), nulls, json);
    }
    for (Map.Entry<String, List<XmlElement>> child : children.entrySet()) {
      json.writeFieldName(child.getKey());
      boolean repeats = child.getValue().size() > 1;
      if (repeats) {
        json.writeStartArray();
      }
      for (XmlElement element : child.getValue()) {
        element.write(shape.elements.getOrDefault(child.getKey(), UNSEEN), nulls, json);
      }
      if (repeats) {
        json.writeEndArray();
      }
    }
    if (hasOwnText) {
      json.writeFieldName(Encoding.XML_TEXT);
      writeText(content(), nulls, json);
    }
    json.writeEndObject();
  }

  private void write(Shape shape, Set<String> nulls, JsonGenerator json) throws IOException {
    if (hasFields() || (shape.hasFields && hasOwnText)) {
      writeFields(shape, nulls, json);
    } else {
      writeText(shape.hasFields ? "" : content(), nulls, json);
    }
  }

  /**
   * With its elements' text, but without the line breaks and indents that set it off from its tags.
   */
  private String content() {
    String content = INDENT.matcher(text.substring(start, end)).replaceFirst("");
    String stripped = content.stripTrailing();
    return content.indexOf('\n', stripped.length()) < 0 ? content : stripped;
  }

  private static void writeText(String value, Set<String> nulls, JsonGenerator json)
      throws IOException {
    json.writeString(isNull(value, nulls) ? null : value);
  }

  private static boolean isNull(String value, Set<String> nulls) {
    return value.isEmpty() || nulls.contains(value);
  }

  private static final class Reading {
    private final XMLStreamReader xml;
    private final StringBuilder text = new StringBuilder();
    private final int line;
    private long markup;

    Reading(XMLStreamReader xml) {
      this.xml = xml;
      line = xml.getLocation().getLineNumber();
    }

    XmlElement element() throws XMLStreamException {
      XmlElement element = new XmlElement(text);
      String namespace = xml.getName().getNamespaceURI();
      markup += xml.getLocalName().length() + "</>".length();
      for (int i = 0; i < xml.getAttributeCount(); i++) {
        QName name = xml.getAttributeName(i);
        markup += name.getLocalPart().length() + xml.getAttributeValue(i).length();
        if (!isForValidators(name)) {
          String field =
              element.attributes.containsKey(field(name, namespace))
                  ? field(name, "") + "_" + i
                  : field(name, namespace);
          element.attributes.put(field, xml.getAttributeValue(i));
        }
      }
      while (xml.next() != XMLStreamConstants.END_ELEMENT) {
        if (markup + text.length() > Document.MAX_BYTES) {
          throw new Refusal(
              "the element that starts on line %d is over %s. If it holds the records, name theirs in \"records\"."
                  .formatted(line, Refusal.SIZE_LIMIT));
        } else if (xml.isStartElement()) {
          element
              .children
              .computeIfAbsent(field(xml.getName(), namespace), unused -> new ArrayList<>())
              .add(element());
        } else if (xml.isCharacters() || xml.getEventType() == XMLStreamConstants.CDATA) {
          element.hasOwnText |= !xml.isWhiteSpace();
          text.append(xml.getTextCharacters(), xml.getTextStart(), xml.getTextLength());
        }
      }
      element.end = text.length();
      return element;
    }

    /** A nil element is empty, and so null anyway. */
    private static boolean isForValidators(QName attribute) {
      return attribute.getNamespaceURI().equals(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI)
          && !attribute.getLocalPart().equals("type");
    }

    /** A name keeps its prefix only where its namespace is not that of the element around it. */
    private static String field(QName name, String namespace) {
      return name.getPrefix().isEmpty() || name.getNamespaceURI().equals(namespace)
          ? name.getLocalPart()
          : name.getPrefix() + "_" + name.getLocalPart();
    }
  }
}
