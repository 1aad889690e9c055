// Shows table panels as Grafana's own code would: node tables.cjs IN.json OUT.json
// IN lists {panel, results}, with Prometheus's instant result for each refId. OUT lists each panel's
// rows, as the text in each column.
//
// @grafana/data is of the release that the compose example runs. @grafana/prometheus is newer,
// because that release of it has a dependency outside the npm registry.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");

require("global-jsdom/register");
const grafana = require("@grafana/data");
const { lastValueFrom } = require("rxjs");

/** @typedef {{metric: Record<string, string>, value: [number, string]}} Series */

// The transformer imports Grafana's runtime only for exemplars' links, and that needs a running Grafana.
const load = Module._load;
Module._load = (name, ...rest) => (name === "@grafana/runtime" ? {} : load(name, ...rest));
const prometheus = path.dirname(require.resolve("@grafana/prometheus"));
const { transformV2 } = require(path.join(prometheus, "result_transformer.cjs"));

// Grafana's application fills these two registries at its start.
grafana.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(grafana.standardTransformers))].map((it) => ({
    id: it.id,
    name: it.name,
    transformation: it,
  })),
);
const properties = new grafana.FieldConfigOptionsRegistry(() =>
  ["unit", "decimals", "noValue", "mappings", "displayName"].map((id) => ({
    id,
    name: id,
    path: id,
    process: grafana.identityOverrideProcessor,
    shouldApply: () => true,
  })),
);

/**
 * What Grafana's backend sends: a frame for each series, or one frame without fields.
 * @param {string} refId
 * @param {Series[]} result
 */
function frames(refId, result) {
  const all = result.map(({ metric, value }) => [
    { name: "Time", type: "time", values: [value[0] * 1000] },
    { name: "Value", type: "number", labels: metric, values: [Number(value[1])] },
  ]);
  return (all.length ? all : [[]]).map((fields) => grafana.createDataFrame({ refId, fields }));
}

/** @param {{panel: any, results: Record<string, Series[]>}} table */
async function rows({ panel, results }) {
  const answer = { data: Object.entries(results).flatMap(([refId, result]) => frames(refId, result)) };
  const { data } = transformV2(answer, { targets: panel.targets }, {});
  const shown = grafana.applyFieldOverrides({
    data: await lastValueFrom(grafana.transformDataFrame(panel.transformations, data)),
    fieldConfig: panel.fieldConfig,
    fieldConfigRegistry: properties,
    replaceVariables: (text) => text,
    theme: grafana.createTheme(),
    timeZone: "utc",
  });
  if (shown.length !== 1) {
    throw new Error(`${panel.title} is ${shown.length} tables`);
  }
  const [frame] = shown;
  const cell = (field, row) => [
    grafana.getFieldDisplayName(field, frame),
    grafana.formattedValueToString(field.display(field.values[row])),
  ];
  return Array.from({ length: frame.length }, (_, row) =>
    Object.fromEntries(frame.fields.map((field) => cell(field, row))),
  );
}

const [input, output] = process.argv.slice(2);
Promise.all(JSON.parse(fs.readFileSync(input, "utf8")).map(rows)).then((tables) =>
  fs.writeFileSync(output, JSON.stringify(tables)),
);
