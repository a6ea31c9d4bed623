// Lists an application's routes with Next.js's own file matcher and path rules, without building it.
// TypeScript's parser says which methods a route handler exports.
const fs = require("fs");
const { createValidFileMatcher } = require("next/dist/server/lib/find-page-file");
const { normalizeAppPath } = require("next/dist/shared/lib/router/utils/app-paths");
const { HTTP_METHODS } = require("next/dist/server/web/http");
const ts = require("typescript");

const folder = fs.existsSync("src/app") ? "src/app" : "app";
const matcher = createValidFileMatcher(["tsx", "ts", "jsx", "js"], folder);

function exportsOf(path) {
  const program = ts.createProgram([path], { noResolve: true, noLib: true, allowJs: true, types: [] });
  const checker = program.getTypeChecker();
  return checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path))).map((each) => each.name);
}

const rows = [];
for (const file of fs.readdirSync(folder, { recursive: true })) {
  const path = `${folder}/${file}`;
  if (!matcher.isAppRouterPage(path) || matcher.isMetadataFile(path) || path.includes("/_")) continue;
  const methods = matcher.isAppRouterRoute(path) ? exportsOf(path).filter((name) => HTTP_METHODS.includes(name)) : ["GET"];
  rows.push(...methods.map((method) => [method, normalizeAppPath(`/${file.replace(/\.\w+$/, "")}`), ""]));
}
console.log(JSON.stringify(rows));
