package dev.refinery.sql.hints;

import dev.refinery.model.Place;
import dev.refinery.sql.schema.Waiting;
import java.util.Optional;

/**
 * A syntax error or an unknown name in SQL.
 *
 * @param name empty for a syntax error
 * @param sentence what is wrong and the way out, should it count as a mistake
 * @param waiting present where it is no mistake, as the name may yet come
 */
public record Finding(String name, Place place, String sentence, Optional<Waiting> waiting) {
  static Finding mistake(String name, Place place, String sentence) {
    return new Finding(name, place, sentence, Optional.empty());
  }
}
