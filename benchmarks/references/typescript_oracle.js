// References by the TypeScript language service: node typescript_oracle.js TYPESCRIPT ROOT COUNT SEED symbols|members
//
// No dependency is installed or built, so each workspace package's name is mapped to its sources. Left out are
// references in doc comments, and names that declare something, such as an implementation of the sampled method.
const { execFileSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const path = require("node:path");

const [typescript, root, count, seed, sampled] = process.argv.slice(2);
const ts = require(typescript);
const NOT_SAMPLED = /(^|\/)(tests?|__tests__|docs?|examples?|www|website|scripts)\/|\.(test|spec|d|config)\./;

const tracked = execFileSync("git", ["ls-files", "-z"], { cwd: root, maxBuffer: 1e8 }).toString().split("\0");
const files = tracked.filter((file) => /\.[cm]?[jt]sx?$/.test(file) && ts.sys.fileExists(path.join(root, file)));
const options = {
  allowJs: true,
  allowImportingTsExtensions: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  noEmit: true,
  paths: workspacePaths(),
  strict: true,
  target: ts.ScriptTarget.ESNext,
  types: [],
};
const optionsByConfig = new Map();
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => options,
  getCurrentDirectory: () => root,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getScriptFileNames: () => files.map((file) => path.join(root, file)),
  getScriptSnapshot: (file) => ts.ScriptSnapshot.fromString(ts.sys.readFile(file) ?? ""),
  getScriptVersion: () => "1",
  resolveModuleNameLiterals: (literals, file) =>
    literals.map((literal) => ts.resolveModuleName(literal.text, file, optionsFor(file), ts.sys)),
});
const program = service.getProgram();
const checker = program.getTypeChecker();

const symbols = new Map();
for (const file of files.filter((file) => /\.tsx?$/.test(file) && !NOT_SAMPLED.test(file))) {
  for (const [name, node] of (sampled === "members" ? members : definitions)(program.getSourceFile(path.join(root, file)))) {
    const key = createHash("sha256").update(`${seed} ${file} ${name}`).digest("hex");
    symbols.set(key, [...(symbols.get(key) ?? []), { file, name, node }]);
  }
}
const samples = [...symbols.keys()].sort().slice(0, Number(count)).map((key) => {
  const declarations = symbols.get(key);
  const { file, name } = declarations[0];
  const found = declarations.flatMap(({ node }) => [...references(node)]);
  return { path: file, name, references: found, unresolved: [...unresolved(declarations[0].node.text)] };
});
process.stdout.write(JSON.stringify({ files, symbols: samples }));

function workspacePaths() {
  const paths = {};
  for (const manifest of tracked.filter((file) => path.basename(file) === "package.json")) {
    const { name } = ts.readConfigFile(path.join(root, manifest), ts.sys.readFile).config ?? {};
    const sources = path.join(root, path.dirname(manifest), "src");
    if (name && ts.sys.directoryExists(sources)) {
      paths[name] = [sources, `${sources}/public`];
      paths[`${name}/*`] = [`${sources}/public/*`, `${sources}/*`];
    }
  }
  return paths;
}

function optionsFor(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (config && !optionsByConfig.has(config)) {
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    const { baseUrl, paths, pathsBasePath } = ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options ?? {};
    optionsByConfig.set(config, { ...options, baseUrl, pathsBasePath, paths: { ...options.paths, ...paths } });
  }
  return optionsByConfig.get(config) ?? options;
}

// Top-level functions, classes, interfaces, types, enums and variables, and the methods of classes.
function* definitions(source) {
  for (const statement of source.statements) {
    const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
    for (const { name, members } of declarations.filter((each) => each.name && ts.isIdentifier(each.name))) {
      if (ts.isModuleDeclaration(statement)) continue;
      yield [name.text, name];
      for (const member of ts.isClassDeclaration(statement) ? members.filter(ts.isMethodDeclaration) : []) {
        if (ts.isIdentifier(member.name)) yield [`${name.text}.${member.name.text}`, member.name];
      }
    }
  }
}

// The fields and methods of top-level classes, interfaces and object types.
function* members(source) {
  for (const statement of source.statements.filter((each) => each.name && !ts.isEnumDeclaration(each))) {
    const isObjectType = ts.isTypeAliasDeclaration(statement) && ts.isTypeLiteralNode(statement.type);
    for (const { name } of (isObjectType ? statement.type.members : statement.members) ?? []) {
      if (name && ts.isIdentifier(name)) yield [`${statement.name.text}.${name.text}`, name];
    }
  }
}

// The words with this spelling that have no symbol, such as a member of a value whose type comes from a dependency.
function* unresolved(name) {
  for (const file of files) {
    const source = program.getSourceFile(path.join(root, file));
    for (const { index } of source.text.matchAll(new RegExp(`\\b${name}\\b`, "g"))) {
      const node = ts.getTouchingPropertyName(source, index);
      if (ts.isIdentifier(node) && !checker.getSymbolAtLocation(node)?.declarations?.length) {
        yield [file, source.getLineAndCharacterOfPosition(index).line + 1];
      }
    }
  }
}

function* references(name) {
  for (const found of service.getReferencesAtPosition(name.getSourceFile().fileName, name.getStart()) ?? []) {
    const source = program.getSourceFile(found.fileName);
    const node = ts.getTouchingPropertyName(source, found.textSpan.start);
    const file = path.relative(root, found.fileName);
    if (files.includes(file) && ts.isIdentifier(node) && !ts.findAncestor(node, ts.isJSDoc) && !declares(node)) {
      yield [file, source.getLineAndCharacterOfPosition(found.textSpan.start).line + 1];
    }
  }
}

function declares(node) {
  const { parent } = node;
  const refers = [ts.isImportOrExportSpecifier, ts.isImportClause, ts.isShorthandPropertyAssignment, ts.isBindingElement];
  if (sampled === "members") refers.push(ts.isPropertyAssignment, ts.isJsxAttribute);
  return ts.isDeclarationName(node) && !refers.some((is) => is(parent));
}
