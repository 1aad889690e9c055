package tokentail.events.kafka;

import java.util.Optional;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InvalidMetadataException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Turns what Kafka's clients throw into one line that names the cause and the cure. */
public final class KafkaErrors {
  private KafkaErrors() {}

  /** Whether retrying is pointless until someone changes the settings or the ACLs. */
  public static boolean needsOperator(Throwable error) {
    return find(error, AuthenticationException.class).isPresent()
        || find(error, AuthorizationException.class).isPresent()
        || isBadSetting(error)
        // After a refused time stamp, BrokerClock corrects the next attempt.
        || (refusesRecord(error) && find(error, InvalidTimestampException.class).isEmpty())
        || find(error, InvalidTopicException.class).isPresent()
        || find(error, PolicyViolationException.class).isPresent()
        || isUnsupported(error);
  }

  /** Whether Kafka will not store some record that was sent, though it may store others. */
  public static boolean refusesRecord(Throwable error) {
    return isTooLarge(error)
        || find(error, InvalidRecordException.class).isPresent()
        || find(error, InvalidTimestampException.class).isPresent();
  }

  /** Whether this is how a client fails when one of its topics has been deleted. */
  static boolean mayHideDeletion(Throwable error) {
    return find(error, TimeoutException.class).isPresent()
        || find(error, InvalidMetadataException.class).isPresent();
  }

  private static boolean isTooLarge(Throwable error) {
    return find(error, RecordTooLargeException.class).isPresent()
        || find(error, RecordBatchTooLargeException.class).isPresent();
  }

  private static boolean isUnsupported(Throwable error) {
    return find(error, UnsupportedVersionException.class).isPresent()
        || find(error, UnsupportedForMessageFormatException.class).isPresent();
  }

  public static String explain(Throwable error, Clients cluster) {
    String kafka = "Kafka at " + cluster.bootstrapServers();
    if (find(error, TopicWatch.Deleted.class).isPresent()) {
      return kafka + " " + rootMessage(error);
    }
    if (find(error, SaslAuthenticationException.class).isPresent()) {
      return kafka
          + " refused our credentials (authentication failed): check the user name, password and sasl.mechanism in --kafka-config";
    }
    if (find(error, SslAuthenticationException.class).isPresent()) {
      return "the TLS handshake with "
          + kafka
          + " failed ("
          + rootMessage(error)
          + "): check the ssl.* settings in --kafka-config";
    }
    if (find(error, AuthorizationException.class).isPresent()) {
      return kafka
          + " says that we are not authorized to use "
          + deniedResource(error)
          + ": grant the ACLs listed in docs/kafka.md";
    }
    if (isUnresolved(error)) {
      return "cannot reach " + kafka + ": its name does not resolve; check --bootstrap-servers";
    }
    if (isBadSetting(error) && lacksClass(error)) {
      return "cannot load a class that --kafka-config needs ("
          + rootMessage(error)
          + "): check its name, and name its jar in TOKENTAIL_CLASSPATH";
    }
    if (isBadSetting(error)) {
      return "cannot use the Kafka settings ("
          + settingFault(error)
          + "): check --bootstrap-servers and --kafka-config";
    }
    if (isTooLarge(error)) {
      return kafka
          + " refused a record as too large: raise the topic's max.message.bytes, or max.request.size if --kafka-config lowers it";
    }
    if (find(error, InvalidTimestampException.class).isPresent()) {
      return kafka
          + " refused a record for its time stamp: set this machine's clock, or widen the topic's message.timestamp.* limits";
    }
    if (refusesRecord(error)) {
      return kafka
          + " refused a record as invalid ("
          + rootMessage(error)
          + "): check what the brokers validate on the topic";
    }
    if (find(error, InvalidTopicException.class).isPresent()) {
      return kafka + " refused the topic (" + rootMessage(error) + "): choose another --topic";
    }
    if (find(error, PolicyViolationException.class).isPresent()) {
      return kafka
          + " has a policy against our request ("
          + rootMessage(error)
          + "): change --partitions or --retention, or create the topics in docs/kafka.md yourself";
    }
    if (isUnsupported(error)) {
      return kafka + " lacks a feature that we need (" + rootMessage(error) + "): upgrade it";
    }
    if (find(error, UnknownTopicOrPartitionException.class).isPresent()) {
      return kafka + " does not have one of our topics: if it was deleted, restart to create it";
    }
    if (find(error, KafkaStorageException.class).isPresent()) {
      return kafka + " cannot write to its disk: free some space there";
    }
    if (find(error, TimeoutException.class).isPresent()) {
      return "cannot reach "
          + kafka
          + ": check that it runs, --bootstrap-servers, and any TLS or SASL settings in --kafka-config";
    }
    return kafka + " failed: " + rootMessage(error);
  }

  private static String deniedResource(Throwable error) {
    return find(error, TopicAuthorizationException.class)
        .map(
            e ->
                e.unauthorizedTopics().isEmpty()
                    ? "CreateTopics for our missing topics"
                    : "the topic " + String.join(", ", e.unauthorizedTopics()))
        .or(() -> find(error, GroupAuthorizationException.class).map(e -> "the consumer group"))
        .or(
            () ->
                find(error, TransactionalIdAuthorizationException.class)
                    .map(e -> "our transactional id"))
        .orElse("the cluster");
  }

  /** A name may resolve later, as when Kafka and its agents are installed together. */
  private static boolean isUnresolved(Throwable error) {
    return rootMessage(error).startsWith("No resolvable bootstrap");
  }

  private static boolean isBadSetting(Throwable error) {
    String message = String.valueOf(error.getMessage());
    return !isUnresolved(error)
        && (find(error, ConfigException.class).isPresent()
            || message.startsWith("Failed to construct kafka")
            || message.startsWith("Failed to create new KafkaAdminClient"));
  }

  private static boolean lacksClass(Throwable error) {
    return find(error, ClassNotFoundException.class).isPresent()
        || rootMessage(error)
            .matches("No LoginModule found for .*|.*Class \\S+ could not be found.*");
  }

  /** Kafka's JAAS parser quotes the text that it stumbles on, which can be a password. */
  private static String settingFault(Throwable error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      for (StackTraceElement frame : cause.getStackTrace()) {
        if (frame.getClassName().startsWith("org.apache.kafka.common.security.Jaas")) {
          return "sasl.jaas.config is missing or malformed";
        }
      }
    }
    return rootMessage(error);
  }

  private static String rootMessage(Throwable error) {
    Throwable root = error;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
  }

  private static <T> Optional<T> find(Throwable error, Class<T> type) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return Optional.of(type.cast(cause));
      }
    }
    return Optional.empty();
  }
}
