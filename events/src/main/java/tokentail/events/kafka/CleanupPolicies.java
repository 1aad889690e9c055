package tokentail.events.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Failure;

/**
 * Checks the one setting on which correctness rests. A broker that creates a missing topic by
 * itself gives it {@code delete}, under which positions expire and lines are sent again.
 */
final class CleanupPolicies {
  private static final Logger LOG = LoggerFactory.getLogger(CleanupPolicies.class);
  private static final String POLICY = "cleanup.policy";

  private CleanupPolicies() {}

  /** Mends each topic whose policy would lose records, or fails with the command that does. */
  static void mend(Admin admin, String bootstrapServers, List<NewTopic> topics) {
    var answers =
        admin.describeConfigs(topics.stream().map(CleanupPolicies::resource).toList()).values();
    for (NewTopic topic : topics) {
      String wanted = requireNonNull(topic.configs().get(POLICY));
      Config found;
      try {
        found = TopicCreator.await(requireNonNull(answers.get(resource(topic))));
      } catch (AuthorizationException e) {
        LOG.info(
            "Cannot check that {} has {}={}: allow DescribeConfigs on it",
            topic.name(),
            POLICY,
            wanted);
        continue;
      }
      if (losesRecords(found, wanted)) {
        mend(admin, bootstrapServers, topic, value(found, POLICY), wanted);
      }
    }
  }

  private static boolean losesRecords(Config found, String wanted) {
    String policy = value(found, POLICY);
    if (wanted.equals("delete")) {
      return policy.contains("compact");
    }
    boolean keptForEver =
        value(found, "retention.ms").equals("-1") && value(found, "retention.bytes").equals("-1");
    return policy.contains("delete") && !(keptForEver && policy.contains("compact"));
  }

  private static void mend(
      Admin admin, String bootstrapServers, NewTopic topic, String policy, String wanted) {
    String fault =
        "%s has %s=%s, under which Kafka would drop records that are needed"
            .formatted(topic.name(), POLICY, policy);
    var change = new AlterConfigOp(new ConfigEntry(POLICY, wanted), AlterConfigOp.OpType.SET);
    try {
      TopicCreator.await(
          admin.incrementalAlterConfigs(Map.of(resource(topic), List.of(change))).all());
    } catch (InvalidConfigurationException | PolicyViolationException | InvalidRequestException e) {
      throw new Failure(
          "%s, and Kafka refuses to change that: run kafka-configs.sh --bootstrap-server %s --alter --topic %s --add-config %s=%s"
              .formatted(fault, bootstrapServers, topic.name(), POLICY, wanted),
          e);
    }
    LOG.warn("{}: changed it to {}", fault, wanted);
  }

  private static String value(Config config, String name) {
    ConfigEntry entry = config.get(name);
    return entry == null ? "" : requireNonNullElse(entry.value(), "");
  }

  private static ConfigResource resource(NewTopic topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
  }
}
