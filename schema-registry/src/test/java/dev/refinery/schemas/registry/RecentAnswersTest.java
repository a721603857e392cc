package dev.refinery.schemas.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import dev.refinery.model.RefineryException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RecentAnswersTest {
  private final Deque<String> replies = new ArrayDeque<>();
  private long nanos;

  private final RecentAnswers answers =
      new RecentAnswers(
          () ->
              new SchemaRegistry() {
                @Override
                public int register(String subject, String schema) {
                  throw new UnsupportedOperationException();
                }

                @Override
                public Optional<String> avroSchema(int id) {
                  String reply = replies.remove();
                  if (reply.equals("away")) {
                    throw RefineryException.unavailable("away", null);
                  }
                  return Optional.of(reply).filter(text -> !text.equals("unknown"));
                }

                @Override
                public void close() {}
              },
          new Ticker() {
            @Override
            public long read() {
              return nanos;
            }
          });

  private String later(String reply) {
    nanos += RecentAnswers.TRUSTED_FOR.toNanos();
    replies.add(reply);
    String found = answers.find(1);
    assertThat(replies).isEmpty();
    return found;
  }

  @Test
  void onlyAnotherSchemaReplacesAnAnswer() {
    assertThatThrownBy(() -> later("away")).hasMessage("away");
    assertThat(later("first")).isEqualTo("first");
    assertThat(answers.find(1)).isEqualTo("first");
    assertThat(later("away")).isEqualTo("first");
    assertThat(answers.find(1)).isEqualTo("first");
    assertThat(later("unknown")).isEqualTo("first");
    assertThat(later("second")).isEqualTo("second");
  }

  @Test
  void anUnknownIdIsAskedForOnceInEachFetch() {
    assertThat(later("unknown")).isNull();
    assertThat(answers.find(1)).isNull();
    answers.beforeFetch();
    replies.add("unknown");
    assertThat(answers.find(1)).isNull();
    answers.beforeFetch();
    assertThat(later("registered")).isEqualTo("registered");
  }

  @Test
  void aRegistryGetsAMomentToHearOfANewId() {
    replies.addAll(List.of("unknown", "new"));
    assertThat(answers.find(1)).isEqualTo("new");
  }
}
