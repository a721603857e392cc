package dev.refinery.ingest.formats;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Maps;
import dev.refinery.model.FileInput.Format;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Tells a document that only wraps a list of records from one that is a record itself. */
public final class RecordsGuess {
  private static final int DEPTH_MAX = 3;
  private static final int NAMES_MAX = 100;

  /** An envelope has a few values, such as a page number; a record has many. */
  private static final int ENVELOPE_VALUES_MAX = 12;

  private static final Set<String> USUAL_LISTS =
      Set.of("data", "records", "results", "rows", "items", "entries", "features", "value");

  private final Predicate<String> isIdentity;
  private final List<String> lists = new ArrayList<>();
  private int values;
  private boolean identified;

  private RecordsGuess(Predicate<String> isIdentity) {
    this.isIdentity = isIdentity;
  }

  /**
   * What {@code records} should be for the file, if anything. A damaged file has none.
   *
   * @param isIdentity by a field's name; a document with such a field is a record
   */
  public static Optional<String> of(Path path, Format format, Predicate<String> isIdentity) {
    DiskFile file = new DiskFile(path);
    RecordsGuess guess = new RecordsGuess(isIdentity);
    try {
      return switch (format) {
        case JSON -> guess.inJson(file);
        case XML -> guess.inXml(file);
        default -> Optional.empty();
      };
    } catch (IOException | XMLStreamException damaged) {
      return Optional.empty();
    }
  }

  private Optional<String> inJson(DiskFile file) throws IOException {
    if (!file.extension().equals("json")) {
      return Optional.empty();
    }
    try (JsonParser parser = RecordJson.FACTORY.createParser(new TextFile(file, null).reader())) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return Optional.empty();
      }
      readObject(parser, "", 1);
      if (parser.nextToken() != null || lists.size() != 1) {
        return Optional.empty();
      }
    }
    String path = lists.get(0);
    String name = path.substring(path.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    String fileName = String.valueOf(file.path().getFileName());
    boolean telling =
        USUAL_LISTS.contains(name) || fileName.toLowerCase(Locale.ROOT).contains(name);
    return Optional.of(path)
        .filter(it -> values == 0 || (telling && !identified && values <= ENVELOPE_VALUES_MAX));
  }

  private void readObject(JsonParser parser, String prefix, int depth) throws IOException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      JsonToken value = parser.nextToken();
      if (value == JsonToken.START_OBJECT && depth < DEPTH_MAX) {
        readObject(parser, prefix + name + ".", depth + 1);
      } else if (value == JsonToken.START_ARRAY) {
        if (parser.nextToken() == JsonToken.START_OBJECT) {
          lists.add(prefix + name);
        } else {
          values++;
        }
        while (!parser.hasToken(JsonToken.END_ARRAY)) {
          parser.skipChildren().nextToken();
        }
      } else {
        parser.skipChildren();
        identified |= depth == 1 && isIdentity.test(name);
        values++;
      }
    }
  }

  /** All the elements that have one path. */
  private static final class Outline {
    final Map<String, Outline> children = new LinkedHashMap<>();
    final Set<String> attributes = new HashSet<>();
    long count;

    boolean hasFields() {
      return !children.isEmpty() || !attributes.isEmpty();
    }
  }

  private Optional<String> inXml(DiskFile file) throws IOException, XMLStreamException {
    Outline document = new Outline();
    Deque<Outline> open = new ArrayDeque<>(List.of(document));
    try (InputStream content = file.unzipped()) {
      XMLStreamReader xml = XmlRecords.parsers().createXMLStreamReader(content);
      while (xml.hasNext()) {
        xml.next();
        if (xml.isStartElement()) {
          Map<String, Outline> siblings = open.element().children;
          Outline element =
              siblings.size() < NAMES_MAX && open.size() <= DEPTH_MAX + 2
                  ? siblings.computeIfAbsent(xml.getLocalName(), unused -> new Outline())
                  : new Outline();
          element.count++;
          for (int i = 0; i < Math.min(xml.getAttributeCount(), NAMES_MAX); i++) {
            element.attributes.add(xml.getAttributeLocalName(i));
          }
          open.push(element);
        } else if (xml.isEndElement()) {
          open.pop();
        }
      }
    }
    return document.children.values().stream().findFirst().flatMap(this::listedIn);
  }

  private Optional<String> listedIn(Outline parent) {
    Set<String> plain = Maps.filterValues(parent.children, child -> !child.hasFields()).keySet();
    if (Stream.concat(plain.stream(), parent.attributes.stream()).anyMatch(isIdentity)) {
      return Optional.empty();
    }
    List<String> found = new ArrayList<>();
    parent.children.forEach(
        (name, child) -> {
          if (child.hasFields() && child.count > 1) {
            found.add(name);
          } else if (child.hasFields()) {
            // A list may have just one record.
            listedIn(child)
                .or(() -> Optional.of(name).filter(only -> parent.children.size() == 1))
                .ifPresent(found::add);
          }
        });
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }
}
