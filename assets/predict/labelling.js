// The bar that labels picked samples (see dashboard/tabs/predict/labelling.py).

import { byId } from "../common/dom.js";

addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || event.repeat) return;
  if (event.target === byId("predict-class")) byId("predict-label").click();
});
