package tokentail.exporter.report;

import com.fasterxml.jackson.databind.JsonNode;
import tokentail.exporter.pages.FrontEnd;

/** The forms of a report. Each is written from the report's JSON. */
public enum ReportFormat {
  TEXT,
  JSON,
  HTML;

  public String write(JsonNode report) {
    return switch (this) {
      case TEXT -> ReportText.of(report);
      case JSON -> report.toPrettyString() + "\n";
      case HTML -> FrontEnd.standalone("report.js", report);
    };
  }

  /** To a reader, sixteen ranks that slow down together are one incident. A program gets each. */
  boolean joinsWorkers() {
    return this != JSON;
  }

  boolean hasPlots() {
    return this == HTML;
  }
}
