// Runs the bundle whose folder is the first argument, for a child that could not build one itself.
const [folder = ""] = process.argv.splice(2, 1);
require("./bundle.cjs").runBundle(folder);
