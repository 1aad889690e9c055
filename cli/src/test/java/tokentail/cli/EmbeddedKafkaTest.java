package tokentail.cli;

import org.junit.jupiter.api.Tag;

@Tag("slow")
class EmbeddedKafkaTest extends KafkaSuite {
  @Override
  TestBroker broker() {
    return TestBroker.shared();
  }
}
