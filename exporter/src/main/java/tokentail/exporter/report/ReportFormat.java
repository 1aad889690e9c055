package tokentail.exporter.report;

import tokentail.exporter.pages.FrontEnd;
import tokentail.exporter.pages.PageJson;

/** The forms of a report. */
public enum ReportFormat {
  TEXT,
  JSON,
  HTML,
  /** Only the usage of each model and day. */
  CSV;

  public String write(Report report) {
    return switch (this) {
      case TEXT -> ReportText.of(report);
      case CSV -> UsageTable.csv(report.models());
      case JSON -> PageJson.pretty(report);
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
