// Closes every snapshot of each text with remend. A text comes as a list of pieces.
import { readFileSync } from "node:fs";
import remend from "remend";

const snapshots = JSON.parse(readFileSync(0, "utf8")).map((pieces) => {
  let text = "";
  return pieces.map((piece, index) => ((text += piece), index < pieces.length - 1 ? remend(text) : text));
});
process.stdout.write(JSON.stringify(snapshots));
