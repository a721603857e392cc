package dev.refinery.ingest.formats;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.refinery.model.FileInput;
import dev.refinery.model.Spelling;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.values.CellEvidence;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UnsupportedEncodingException;
import java.nio.charset.CharacterCodingException;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.codehaus.stax2.XMLInputFactory2;

/** XML. A record is an element, and lands as a JSON object of strings. No DTD is ever read. */
final class XmlRecords implements FileRecords {
  private static final int DEPTH_MAX = 200;
  private static final int SUGGESTED_NAMES_MAX = 100;

  private static final Set<String> LIST_ENDINGS = Set.of("s", "es", "list", "_list", "-list");

  /** Each level with text repeats all the text inside it, so JSON can far outgrow its XML. */
  private static final class RecordBytes extends ByteArrayOutputStream {
    private long row = 1;

    @Override
    public synchronized void write(byte[] bytes, int from, int length) {
      if (count + length > Document.MAX_BYTES) {
        throw Refusal.ofLargeRow("row " + row);
      }
      super.write(bytes, from, length);
    }

    byte[] take() {
      byte[] record = toByteArray();
      reset();
      row++;
      return record;
    }
  }

  private interface Visitor {
    void visit(XmlElement record) throws IOException;
  }

  private final DiskFile file;
  private final FileInput input;
  private final XmlElement.Shape shape = new XmlElement.Shape();

  private XmlRecords(DiskFile file, FileInput input) {
    this.file = file;
    this.input = input;
  }

  /**
   * Reads the file once, to learn which elements have attributes or elements anywhere in it, and
   * how it writes their values.
   */
  static XmlRecords open(DiskFile file, FileInput input) throws IOException {
    XmlRecords records = new XmlRecords(file, input);
    Set<String> nulls = Set.copyOf(input.nulls());
    records.read(record -> records.shape.include(record, nulls));
    return records;
  }

  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    Set<String> nulls = Set.copyOf(input.nulls());
    RecordBytes value = new RecordBytes();
    try (JsonGenerator json = RecordJson.FACTORY.createGenerator(value)) {
      read(
          record -> {
            record.writeFields(shape, nulls, json);
            json.flush();
            action.accept(new FileRecord(value.take(), Encoding.XML, null));
          });
    }
  }

  @Override
  public Optional<CellEvidence> scan() {
    return Optional.of(shape.scan());
  }

  private void read(Visitor visitor) throws IOException {
    try (Closeable content =
        input.encoding() == null
            ? file.unzipped()
            : new TextFile(file, input.encoding()).reader()) {
      visitRecords(
          content instanceof Reader text
              ? parsers().createXMLStreamReader(text)
              : parsers().createXMLStreamReader((InputStream) content),
          visitor);
    } catch (XMLStreamException e) {
      if (e.getNestedException() instanceof CharConversionException) {
        throw new CharacterCodingException();
      } else if (e.getNestedException() instanceof IOException cause
          && !(cause instanceof UnsupportedEncodingException)) {
        throw cause;
      }
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new Refusal(
          "it is not valid XML%s: %s. %s"
              .formatted(
                  e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNumber(),
                  reason.replaceFirst("\\.$", ""),
                  reason.startsWith("Undeclared general entity")
                      ? "No DTD is read, so write the entity's text in its place."
                      : "Correct the file."));
    }
  }

  private void visitRecords(XMLStreamReader xml, Visitor visitor)
      throws XMLStreamException, IOException {
    String wanted = input.records();
    Set<String> others = new LinkedHashSet<>();
    boolean found = false;
    // An empty list of records: the root itself, or an element such as <items/> for <item>.
    boolean emptyList = false;
    boolean inList = false;
    while (xml.hasNext()) {
      if (xml.next() == XMLStreamConstants.END_ELEMENT) {
        emptyList |= inList;
      } else if (xml.isStartElement()) {
        String name = xml.getLocalName();
        if (wanted == null
            || wanted.equalsIgnoreCase(name)
            || wanted.equalsIgnoreCase(xml.getPrefix() + ":" + name)) {
          found = true;
          visitor.visit(XmlElement.read(xml));
        } else {
          inList = others.isEmpty() || (namesList(name, wanted) && xml.getAttributeCount() == 0);
          if (others.size() < SUGGESTED_NAMES_MAX) {
            others.add(name);
          }
        }
      } else if (xml.isCharacters() && !xml.isWhiteSpace()) {
        inList = false;
      }
    }
    if (wanted != null && !found && !emptyList) {
      throw new Refusal(
          "it has no element \"%s\". Correct \"records\" or the file.%s"
              .formatted(wanted, Spelling.didYouMean(wanted, others)));
    }
  }

  private static boolean namesList(String name, String record) {
    return LIST_ENDINGS.stream().anyMatch(ending -> name.equalsIgnoreCase(record + ending));
  }

  static XMLInputFactory parsers() {
    XMLInputFactory parsers = new WstxInputFactory();
    parsers.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    parsers.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    parsers.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
    parsers.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, DEPTH_MAX);
    parsers.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, Document.MAX_BYTES);
    parsers.setProperty(WstxInputProperties.P_MAX_ATTRIBUTE_SIZE, Document.MAX_BYTES);
    return parsers;
  }
}
