package dev.refinery.schemas.decode.json;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Steps through the commonest JSON: one object of ASCII scalars, without escapes or exponents. It
 * gives up on all else, valid or not, and explains nothing. Reused.
 */
public final class FlatJson {
  private static final int END = -1;

  public enum Token {
    TEXT,
    /** A number, true or false. */
    BARE,
    NULL,
    OTHER
  }

  public byte[] bytes = {};

  /** The last name or value, without its quotes. */
  public int start;

  public int end;

  private int at;

  /** Returns whether the document begins as an object. */
  public boolean open(byte[] document) {
    bytes = document;
    at = 0;
    return take('{');
  }

  /** Returns whether the object and the document end here. */
  public boolean close() {
    return take('}') && peek() == END;
  }

  public boolean take(char punctuation) {
    if (peek() != punctuation) {
      return false;
    }
    at++;
    return true;
  }

  /** Passes a name and its colon if they are spelt exactly so. */
  public boolean takeName(byte[] spelling) {
    peek();
    int after = at + spelling.length;
    if (after > bytes.length || !Arrays.equals(bytes, at, after, spelling, 0, spelling.length)) {
      return false;
    }
    at = after;
    return true;
  }

  public @Nullable String nextName() {
    return take('"') && passText() && take(':')
        ? new String(bytes, start, end - start, StandardCharsets.US_ASCII)
        : null;
  }

  /** What follows the value is left for {@link #take} to judge. */
  public Token nextValue() {
    int first = peek();
    start = at;
    if (first == '"') {
      at++;
      return passText() ? Token.TEXT : Token.OTHER;
    } else if (first == 'n') {
      return passWord("null") ? Token.NULL : Token.OTHER;
    }
    boolean valid =
        first == 't' ? passWord("true") : first == 'f' ? passWord("false") : passNumber();
    end = at;
    return valid ? Token.BARE : Token.OTHER;
  }

  /** The next byte that is not white space. */
  private int peek() {
    for (; at < bytes.length; at++) {
      byte next = bytes[at];
      if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t')) {
        return next & 0xff;
      }
    }
    return END;
  }

  private boolean passText() {
    start = at;
    for (int i = at; i < bytes.length; i++) {
      byte next = bytes[i];
      if (next == '"') {
        end = i;
        at = i + 1;
        return true;
      } else if (next < ' ' || next == '\\') {
        return false;
      }
    }
    return false;
  }

  private boolean passWord(String word) {
    for (int i = 0; i < word.length(); i++) {
      if (!passByte(word.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  private boolean passNumber() {
    passByte('-');
    return (passByte('0') || passDigits()) && (!passByte('.') || passDigits());
  }

  private boolean passDigits() {
    int i = at;
    while (i < bytes.length && bytes[i] >= '0' && bytes[i] <= '9') {
      i++;
    }
    boolean any = i > at;
    at = i;
    return any;
  }

  private boolean passByte(char wanted) {
    if (at == bytes.length || bytes[at] != wanted) {
      return false;
    }
    at++;
    return true;
  }
}
