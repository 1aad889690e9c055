package tokentail.exporter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.exporter.MockKafka.TOPICS;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import tokentail.events.EventWriter;
import tokentail.events.Failure;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Preemption;
import tokentail.events.Source;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.fleet.ExportSettings;

/** The live loop, a step at a time, against a Kafka that fails. */
class ExporterFailuresTest {
  private static final List<TopicPartition> PARTITION =
      List.of(new TopicPartition(TOPICS.events(), 0));

  private final MockKafka kafka = new MockKafka();
  private final MockClock clock = new MockClock();
  private MeterRegistry meters;

  @Test
  void refusedCredentialsEndTheStartButNotARunningExporter() {
    kafka.readFailure = new SaslAuthenticationException("no");
    Failure failure = assertThrows(Failure.class, exporter(true)::pollOnce);
    assertTrue(failure.getMessage().contains("refused our credentials"));

    kafka.readFailure = null;
    Exporter running = caughtUp(exporter(true));
    kafka.readFailure = new SaslAuthenticationException("no");
    clock.addSeconds(6);
    assertFalse(running.pollOnce());
    assertFalse(running.ready());
  }

  @Test
  void aSilentBrokerMakesItUnreadyAndNothingIsMissedAfterwards() {
    send(1);
    Exporter exporter = caughtUp(exporter(true));
    kafka.readFailure = new TimeoutException("silence");
    send(2);
    clock.addSeconds(6);
    assertFalse(exporter.pollOnce());
    assertFalse(exporter.ready());
    assertEquals(1, preemptions(exporter));

    kafka.readFailure = null;
    assertEquals(3, preemptions(caughtUp(exporter)));
  }

  @Test
  void aFailedPollSkipsAndRepeatsNothing() {
    send(1);
    Exporter exporter = caughtUp(exporter(true));
    send(2);
    kafka.member.setPollException(new TimeoutException("once"));
    assertFalse(exporter.pollOnce());

    assertEquals(3, preemptions(caughtUp(exporter)));
  }

  @Test
  void aPartitionIsNotShownUntilItsStartIsSaved() {
    send(1);
    kafka.writeFailure = new TimeoutException("full");
    Exporter exporter = exporter(false);
    exporter.pollOnce();
    kafka.member.rebalance(PARTITION);
    assertFalse(exporter.pollOnce());
    assertEquals(List.of(), exporter.view().servers());
    assertEquals(
        1, meters.get("tokentail.exporter.state.saves").tag("outcome", "failed").counter().count());

    kafka.writeFailure = null;
    assertEquals(1, preemptions(caughtUp(exporter)));
  }

  @Test
  void theNextOwnerCarriesOnFromTheStateThatARebalanceSaved() {
    send(1);
    Exporter first = member();
    kafka.member.rebalance(List.of());
    assertEquals(List.of(), first.view().servers());
    send(2);

    assertEquals(3, preemptions(member()));
    assertEquals(1, meters.get("tokentail.exporter.events").counter().count());
  }

  @Test
  void aLaterReleasesStateIsLeftAloneAndJunkIsDeleted() {
    storeState("events/0/later/0", "{\"v\":999,\"data\":{\"another\":\"shape\"}}");
    storeState("events/0/junk/0", "junk");
    send(1);

    assertEquals(1, preemptions(member()));
    assertEquals(
        List.of("events/0/junk/0"),
        kafka.states.stream()
            .filter(record -> record.value() == null)
            .map(record -> new String(record.key(), UTF_8))
            .toList());
  }

  private Exporter exporter(boolean alone) {
    meters = new SimpleMeterRegistry();
    var settings =
        new ExportSettings(
            Duration.ofSeconds(30),
            Duration.ofHours(24),
            10,
            ExportSettings.DEFAULT_MAX_SERIES,
            Objectives.NONE);
    return new Exporter(kafka, TOPICS, settings, meters, alone, clock);
  }

  private Exporter member() {
    Exporter exporter = exporter(false);
    exporter.pollOnce();
    kafka.member.rebalance(PARTITION);
    return caughtUp(exporter);
  }

  private static Exporter caughtUp(Exporter exporter) {
    assertTrue(exporter.pollOnce());
    assertTrue(exporter.ready());
    return exporter;
  }

  private void send(long preemptions) {
    Source source = new Source("h", "s", "/s.log", Map.of());
    long now = clock.wallTime();
    var event =
        new Observation(
            source,
            0,
            Origin.LOG,
            false,
            now,
            now,
            false,
            "sglang",
            null,
            null,
            new Preemption(preemptions),
            false);
    kafka.events.add(new ProducerRecord<>(TOPICS.events(), new EventWriter().toBytes(event)));
  }

  private void storeState(String key, String value) {
    kafka.states.add(
        new ProducerRecord<>(TOPICS.state(), key.getBytes(UTF_8), value.getBytes(UTF_8)));
  }

  private static double preemptions(Exporter exporter) {
    return exporter.view().servers().get(0).counters().preemptions();
  }
}
