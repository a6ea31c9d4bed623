// Errors by the TypeScript compiler, for the current folder: node typescript_checker.js TYPESCRIPT FILE...
//
// checkers.py has the protocol. The files form one strict program. No dependency is installed or built, so imports
// follow the nearest tsconfig.json's `paths`, and each package's name is mapped to its sources.
const path = require("node:path");
const readline = require("node:readline");

const [typescript, ...files] = process.argv.slice(2);
const ts = require(typescript);
const ABOUT_ARGUMENTS = [2345, 2554, 2555, 2556, 2575, 2769];
const options = {
  allowImportingTsExtensions: true,
  experimentalDecorators: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  noEmit: true,
  strict: true,
  target: ts.ScriptTarget.ESNext,
  types: [],
};
const relative = (file) => path.relative(".", file);
const lineOf = (source, offset) => source.getLineAndCharacterOfPosition(offset).line + 1;
const remembered = (cache, key, make) => (cache.has(key) ? cache : cache.set(key, make())).get(key);
const [trees, resolutions, configs, importers] = [new Map(), new Map(), new Map(), new Map()];

const packages = {};
for (const manifest of new Set(
  files.map((file) => ts.findConfigFile(path.resolve(file), ts.sys.fileExists, "package.json")),
)) {
  const name = manifest && ts.readConfigFile(manifest, ts.sys.readFile).config?.name;
  const sources = name && path.join(path.dirname(manifest), "src");
  if (name) Object.assign(packages, { [name]: [sources], [`${name}/*`]: [`${sources}/*`] });
}

const host = {
  ...ts.createCompilerHost(options),
  getSourceFile: (file, version) =>
    remembered(trees, relative(file), () => ts.createSourceFile(file, ts.sys.readFile(file) ?? "", version, true)),
  resolveModuleNameLiterals: (literals, file) =>
    literals.map(({ text }) => remembered(resolutions, `${file} ${text}`, () => resolve(text, file))),
};
const compile = () =>
  ts.createProgram(
    files.map((file) => path.resolve(file)),
    options,
    host,
  );

function resolve(name, file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  const reader = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const read = () => (config && ts.getParsedCommandLineOfConfigFile(config, {}, reader)?.options) ?? {};
  const { baseUrl, paths, pathsBasePath = process.cwd() } = remembered(configs, config, read);
  const found = ts.resolveModuleName(
    name,
    file,
    { ...options, baseUrl, pathsBasePath, paths: { ...packages, ...paths } },
    ts.sys,
  );
  if (found.resolvedModule)
    remembered(importers, relative(found.resolvedModule.resolvedFileName), () => []).push(relative(file));
  return found;
}

function* errors(program, file) {
  const source = trees.get(file);
  for (const { start, length, code, messageText } of program.getSemanticDiagnostics(source)) {
    const line = lineOf(source, start);
    // The error is on the callee's name, or on the arguments from one on.
    const isCall = (node) =>
      ts.isCallOrNewExpression(node) &&
      (node.expression.end === start + length || node.arguments?.some((each) => each.getStart() === start));
    const token = ts.getTokenAtPosition(source, start);
    const call =
      ABOUT_ARGUMENTS.includes(code) &&
      (ts.findAncestor(token, isCall) ?? ts.findAncestor(token, ts.isCallOrNewExpression));
    const [first, last] = call
      ? [Math.min(line, lineOf(source, call.expression.end)), lineOf(source, call.end)]
      : [line, line];
    yield {
      path: file,
      line,
      first,
      last,
      code: `TS${code}`,
      message: ts.flattenDiagnosticMessageText(messageText, " "),
    };
  }
}

// The compiler reports a missing export once, at the import or re-export, and is silent on the uses behind it.
function* masked(checker, file, name) {
  const source = trees.get(file);
  for (const { index } of source.text.matchAll(new RegExp(`\\b${name.replaceAll("$", "\\$")}\\b`, "g"))) {
    const node = ts.getTouchingPropertyName(source, index);
    const isShorthand = node.parent && ts.isShorthandPropertyAssignment(node.parent);
    const symbol = isShorthand
      ? checker.getShorthandAssignmentValueSymbol(node.parent)
      : ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    if (symbol?.flags & ts.SymbolFlags.Alias && checker.isUnknownSymbol(checker.getAliasedSymbol(symbol))) {
      const line = lineOf(source, index);
      yield { path: file, line, first: line, last: line, code: "masked", message: "" };
    }
  }
}

// Overloads, accessor pairs and merged declarations are several definitions of one name, and are not drawn.
function* definitions(file, siblings) {
  const declared = (node) => (ts.isVariableStatement(node) ? node.declarationList.declarations : [node]);
  const names = siblings
    .flatMap(declared)
    .map((node) => (ts.isConstructorDeclaration(node) ? "constructor" : node.name?.text));
  for (const whole of siblings.filter((each) => declared(each).length === 1 && !ts.isModuleDeclaration(each))) {
    const [node] = declared(whole);
    const isConstructor = ts.isConstructorDeclaration(node);
    const name = isConstructor
      ? node.getChildren().find((each) => each.kind === ts.SyntaxKind.ConstructorKeyword)
      : node.name;
    if (
      name &&
      (isConstructor || ts.isMemberName(name)) &&
      names.filter((each) => each === name.getText()).length === 1
    ) {
      const callable = [node, node.initializer, node.type].find((each) => each?.parameters && !ts.isAccessor(each));
      yield {
        path: file,
        what: isConstructor ? "constructor" : ts.Debug.formatSyntaxKind(node.kind),
        name: isConstructor ? (node.parent.name?.text ?? "constructor") : name.text,
        names: [name.getStart()],
        start: whole.getStart(undefined, true),
        end: whole.end,
        signature: callable && signature(callable.parameters),
      };
    }
    const members = ts.isTypeAliasDeclaration(node) ? node.type.members : node.members;
    yield* definitions(file, [...(members ?? [])]);
  }
}

function signature(parameters) {
  return {
    opening: parameters.pos,
    parameters: parameters.map((each) => [each.getStart(), each.end, each.name.getText() !== "this"]),
    extra: "extraArgument: number",
    is_open: parameters.some((each) => each.dotDotDotToken || each.questionToken || each.initializer),
  };
}

const unedited = compile();
const modules = files.filter((file) => ts.isExternalModule(trees.get(file)) && !trees.get(file).isDeclarationFile);
console.log(
  JSON.stringify({
    files,
    definitions: modules.flatMap((file) => [...definitions(file, [...trees.get(file).statements])]),
    errors: files.flatMap((file) => [...errors(unedited, file)]),
  }),
);
readline.createInterface({ input: process.stdin }).on("line", (request) => {
  const [edited, name] = request.split("\t");
  const original = trees.get(edited);
  trees.delete(edited);
  const program = compile();
  const reached = new Set([edited]); // a module's errors can change only if it imports the edited one, however far
  for (const file of reached) importers.get(file)?.forEach((each) => reached.add(each));
  const check = (file) => [...errors(program, file), ...masked(program.getTypeChecker(), file, name)];
  const isValid = !program.getSyntacticDiagnostics(trees.get(edited)).length;
  console.log(JSON.stringify(isValid ? files.filter((file) => reached.has(file)).flatMap(check) : null));
  trees.set(edited, original);
});
