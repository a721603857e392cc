package dev.refinery.sql.session;

import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import dev.refinery.sql.text.SqlWords;
import dev.refinery.sql.text.SqlWords.Token;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** A SQL text that may be edited, and still knows where the user wrote each of its characters. */
public final class Draft {
  private final String text;
  private final IntFunction<Place> places;
  private final List<Token> tokens;

  private Draft(String text, IntFunction<Place> places) {
    this.text = text;
    this.places = places;
    tokens = SqlWords.tokens(text);
  }

  public static Draft of(Sql sql) {
    return around("", sql, "");
  }

  public static Draft around(String before, Sql sql, String after) {
    return new Draft(before + sql.text() + after, offset -> sql.placeOf(offset - before.length()));
  }

  public String text() {
    return text;
  }

  public List<Token> tokens() {
    return tokens;
  }

  /** The text of a token; empty beyond either end. */
  public String textAt(int index) {
    return index < 0 || index >= tokens.size() ? "" : tokens.get(index).text();
  }

  /** The first token that ends behind the error's position, or else the last one. */
  public int indexOf(SqlError error) {
    int offset = error.offsetIn(text);
    int index = 0;
    while (index < tokens.size() - 1 && tokens.get(index).end() <= offset) {
      index++;
    }
    return index;
  }

  /** The first token from this index on that is this name. */
  public Optional<Integer> find(String name, int from) {
    for (int index = from; index < tokens.size(); index++) {
      if (tokens.get(index).isName() && textAt(index).equals(name)) {
        return Optional.of(index);
      }
    }
    return Optional.empty();
  }

  public Place placeOf(int index) {
    return places.apply(tokens.isEmpty() ? 0 : tokens.get(index).start());
  }

  public Place placeOf(SqlError error) {
    return placeOf(indexOf(error));
  }

  /** The first name of {@code a.b.c}, given any of them. */
  public int startOfPath(int index) {
    int start = index;
    while (start >= 2 && textAt(start - 1).equals(".") && tokens.get(start - 2).isName()) {
      start -= 2;
    }
    return start;
  }

  public int endOfPath(int index) {
    int end = index;
    while (textAt(end + 1).equals(".") && end + 2 < tokens.size()) {
      end += 2;
    }
    return end;
  }

  /** With other text for the tokens from {@code first} to {@code last}. */
  public Draft replace(int first, int last, String other) {
    int start = tokens.get(first).start();
    int end = tokens.get(last).end();
    int growth = other.length() - (end - start);
    return new Draft(
        text.substring(0, start) + other + text.substring(end),
        offset -> places.apply(offset < start ? offset : Math.max(start, offset - growth)));
  }

  public String written(int first, int last) {
    return text.substring(tokens.get(first).start(), tokens.get(last).end());
  }
}
