// Lists Documenso's public API with the TypeScript compiler, as no OpenAPI file is checked in: the entries of the
// ts-rest contract, and the `openapi` metadata of the procedures that the tRPC root router reaches.
const ts = require("typescript");

const CONTRACT = "packages/api/v1/contract.ts";
const ROUTER = "packages/trpc/server/router.ts";
const BASE = "/api/v2"; // the `baseUrl` in packages/trpc/server/open-api.ts

const program = ts.createProgram([CONTRACT, ROUTER], { noLib: true, types: [] });
const checker = program.getTypeChecker();

function definition(symbol) {
  return follow((symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol).valueDeclaration.initializer);
}

// The expression that a name stands for, and for `router({...})` its argument.
function follow(node) {
  if (ts.isIdentifier(node)) return definition(checker.getSymbolAtLocation(node));
  return ts.isCallExpression(node) && /^(c\.)?router$/.test(node.expression.getText()) ? node.arguments[0] : node;
}

function exported(path, name) {
  return definition(checker.tryGetMemberInModuleExports(name, checker.getSymbolAtLocation(program.getSourceFile(path))));
}

function value(property) {
  return property.initializer ? follow(property.initializer) : definition(checker.getShorthandAssignmentValueSymbol(property));
}

function field(object, name) {
  const property = object.properties.find((each) => each.name?.text === name);
  return property && value(property);
}

function row(entry, base) {
  return [field(entry, "method").text, base + field(entry, "path").text, ""];
}

function procedures(node) {
  if (ts.isObjectLiteralExpression(node)) return node.properties.map(value).flatMap(procedures);
  if (!ts.isCallExpression(node)) return [];
  const openapi = node.expression.name?.text === "meta" && field(follow(node.arguments[0]), "openapi");
  return openapi ? [row(openapi, BASE)] : procedures(node.expression.expression ?? node.expression);
}

const contract = exported(CONTRACT, "ApiContractV1").properties.map((each) => row(value(each), ""));
console.log(JSON.stringify([...contract, ...procedures(exported(ROUTER, "appRouter"))]));
