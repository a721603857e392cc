package dev.refinery.schemas.record;

/** How the values in a record's JSON get their types. */
public enum Encoding {
  /** As JSON has them: a string may be a date or a time, but never a number or a boolean. */
  JSON,
  /** From their text, as in a CSV file. */
  TEXT,
  /** From their text, in which {@code 3,5} is three and a half. */
  TEXT_DECIMAL_COMMA,
  /** From their text, and a value may be an array's only element, as XML cannot tell them apart. */
  XML;

  /** The field for the text of an XML element that also has attributes or elements. */
  public static final String XML_TEXT = "_text";
}
