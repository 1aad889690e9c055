package tokentail.cli.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import tokentail.cli.Programs;
import tokentail.cli.Project;
import tokentail.cli.Tokentail.Result;

/** Helm, kept to a scratch folder so that it never sees the developer's own cluster. */
final class Helm {
  static final YAMLMapper YAML = new YAMLMapper();
  static final Path CHART = Project.root().resolve("helm/tokentail");
  static final String KAFKA = "kafka: {bootstrapServers: 'kafka.test:9092'}\n";
  static final String ADDONS =
      """
      serviceMonitor: {enabled: true, labels: {release: monitoring}}
      prometheusRule: {enabled: true, labels: {release: monitoring}}
      dashboards: {enabled: true}
      grafanaAlerts: {enabled: true}
      """;

  static final String TOPICS =
      """
      ingest:
        fromKafka:
          replicas: 3
          topics:
            - name: logs
            - name: gpu-logs
              bootstrapServers: logs.test:9093
              existingSecret: logs-client
              labels: {team: search}
      """;

  private final Path program = Programs.require("helm");
  private final Path folder;

  Helm(Path folder) {
    this.folder = folder;
  }

  static Path kubeconfig(Path folder) {
    return folder.resolve("kubeconfig");
  }

  Result run(Object... args) throws Exception {
    String home = folder.toString();
    return Command.run(
        folder,
        Map.of(
            "KUBECONFIG", kubeconfig(folder).toString(),
            "KUBECACHEDIR", home,
            "HELM_CACHE_HOME", home,
            "HELM_CONFIG_HOME", home,
            "HELM_DATA_HOME", home),
        Stream.concat(Stream.of(program), Stream.of(args)).toArray());
  }

  /** The flag that passes these values. */
  String values(String yaml) throws Exception {
    return "--values=" + Files.writeString(Files.createTempFile(folder, "values", ".yml"), yaml);
  }

  Result template(Path chart, String yaml) throws Exception {
    return run("template", "tokentail", chart, "--namespace=observe", values(yaml));
  }

  /** The objects of the release "tokentail" in the namespace "observe", by kind/name. */
  Map<String, JsonNode> render(String yaml) throws Exception {
    Map<String, JsonNode> objects = new LinkedHashMap<>();
    String manifest = template(CHART, yaml).succeeded().out();
    for (JsonNode object :
        YAML.readerFor(JsonNode.class).<JsonNode>readValues(manifest).readAll()) {
      objects.put(
          object.path("kind").asText() + "/" + object.at("/metadata/name").asText(), object);
    }
    return objects;
  }
}
