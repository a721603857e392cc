package dev.refinery.model.stored;

/** Refinery's headers of Kafka records. The raw table keeps those of a source's topic for good. */
public final class HeaderNames {
  /** {@code LandingHeaders}: the name of the file that the record is from. */
  public static final String FILE = "refinery.file";

  /** {@code LandingHeaders}: its row in that file, from 1. */
  public static final String ROW = "refinery.row";

  /** {@code LandingHeaders}: the {@code Encoding} of its values, unless they are plain JSON. */
  public static final String ENCODING = "refinery.encoding";

  /** {@code LandingHeaders}: the types that its file declares, for {@code DeclaredTypes}. */
  public static final String TYPES = "refinery.types";

  /** {@code LandingHeaders}: how its file spells dates and numbers, for {@code Spellings}. */
  public static final String SPELLINGS = "refinery.spellings";

  /** {@code LandingHeaders}: why the file's reader could not read the row. */
  public static final String UNREADABLE = "refinery.unreadable";

  /** {@code FileRecord}: why the row is no data, and for the raw table alone. */
  public static final String LEFT_OUT = "refinery.left-out";

  /** {@code LandingHeaders}: the name of the file whose earlier records this one voids. */
  public static final String REPLACES = "refinery.replaces";

  /** {@code VoidedOffsets}: the offsets to which {@link #REPLACES} is limited. */
  public static final String VOIDS = "refinery.voids";

  /** {@code Lineage}: what the file is known by across renames, where that is not its name. */
  public static final String LINEAGE = "refinery.lineage";

  /** {@code Lineage}: marks a first row that lands without all the others. */
  public static final String IN_PART = "refinery.in-part";

  /** {@code TopicWriter}: on each published record, so a topic tells whose it is by itself. */
  public static final String OWNER = "refinery.owner";

  private HeaderNames() {}
}
