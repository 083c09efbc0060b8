// The page's entry point. A ClientsideFunction(namespace, name) in Python is an export of a module named here.
import { answered, skipIdleUpdates } from "./common/dash.js";
import * as compare from "./compare/kappa.js";
import * as sheet from "./data/sheet.js";
import * as edits from "./edits/controls.js";
import * as explore from "./explore/updates.js";
import * as differences from "./genes/differences.js";
import * as genes from "./genes/table.js";
import * as selection from "./selection/panel.js";
import * as survival from "./selection/survival.js";
import * as shell from "./shell/tabs.js";
import * as view from "./shell/view.js";
import * as subtypes from "./subtypes/subtypes.js";
import * as jobs from "./widgets/jobs.js";
import * as sampleMap from "./widgets/sampleMap.js";
import "./data/sections.js";
import "./explore/figure.js";
import "./export/menu.js";
import "./genes/labelling.js";
import "./predict/labelling.js";
import "./shell/header.js";
import "./shell/studies.js";
import "./shell/tour.js";
import "./widgets/dropdowns.js";
import "./widgets/inputs.js";
import "./widgets/sliders.js";
import "./widgets/upload.js";

Object.assign(dash_clientside, {
  compare,
  differences,
  edits,
  explore,
  genes,
  jobs,
  sampleMap,
  selection,
  sheet,
  shell,
  subtypes,
  survival,
  view,
});
skipIdleUpdates();
new DashRenderer({ callback_resolved: answered });
