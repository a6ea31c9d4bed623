// Errors by javac, for the project in the current folder: java -cp LIBRARIES JavaChecker.java FILE...
//
// checkers.py has the protocol. The files are compiled together, and attribution goes on after errors.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.*;

public class JavaChecker {
  static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
  static final StandardJavaFileManager FILES = COMPILER.getStandardFileManager(null, null, null);
  static final List<String> OPTIONS = List.of("-proc:none", "-encoding", "UTF-8", "-nowarn", "-Xmaxerrs", "1000000",
      "-Xdiags:verbose", "-XDshould-stop.ifError=FLOW");

  final DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
  final Map<JavaFileObject, CompilationUnitTree> units = new LinkedHashMap<>();
  final JavacTask task;
  final SourcePositions positions;

  JavaChecker(String[] files) throws Exception {
    task = (JavacTask) COMPILER.getTask(null, FILES, problems, OPTIONS, null, FILES.getJavaFileObjects(files));
    positions = Trees.instance(task).getSourcePositions();
    task.parse().forEach(unit -> units.put(unit.getSourceFile(), unit));
  }

  public static void main(String[] files) throws Exception {
    var unedited = new JavaChecker(files);
    var definitions = new ArrayList<String>();
    for (var unit : unedited.units.values()) {
      unedited.define(unit, unit.getSourceFile().getCharContent(true).toString(), unit.getTypeDecls(), "", definitions);
    }
    System.out.printf("{\"files\": %s, \"definitions\": %s, \"errors\": %s}%n",
        Arrays.stream(files).map(JavaChecker::quoted).toList(), definitions, Objects.requireNonNull(unedited.errors()));
    for (var input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
      FILES.flush();
      System.out.println(new JavaChecker(files).errors());
    }
  }

  List<String> errors() throws Exception {
    if (problems.getDiagnostics().stream().anyMatch(each -> each.getKind() == Diagnostic.Kind.ERROR)) {
      return null;
    }
    task.analyze();
    var rows = new ArrayList<String>();
    for (var problem : problems.getDiagnostics()) {
      var unit = units.get(problem.getSource());
      if (problem.getKind() == Diagnostic.Kind.ERROR && unit != null) {
        rows.add("""
            {"path": %s, "line": %d, "first": %2$d, "last": %d, "code": "%s", "message": %s}"""
            .formatted(path(unit), problem.getLineNumber(), lastLine(unit, problem), problem.getCode(),
                quoted(problem.getMessage(Locale.ROOT))));
      }
    }
    return rows;
  }

  /** A member's error is at the dot before its name, an override's at its annotation, a class's at its modifiers. */
  long lastLine(CompilationUnitTree unit, Diagnostic<?> problem) throws Exception {
    var until = problem.getCode().contains("method.does.not.override") ? "(?s).*?\\s\\w+\\("
        : problem.getCode().contains("does.not.override.abstract") ? "(?s).*?\\{" : "\\.\\s*";
    var text = unit.getSourceFile().getCharContent(true);
    var rest = Pattern.compile(until).matcher(text).region((int) Math.max(0, problem.getPosition()), text.length());
    return rest.lookingAt() ? unit.getLineMap().getLineNumber(rest.end()) : problem.getLineNumber();
  }

  void define(CompilationUnitTree unit, String text, List<? extends Tree> members, String owner, List<String> rows) {
    for (var member : members) {
      int start = start(unit, member), end = end(unit, member);
      var names = new ArrayList<Integer>();
      String name, what, signature = "null";
      if (member instanceof ClassTree type) {
        name = type.getSimpleName().toString();
        what = "type";
        names.add(find(text, name, Math.max(start, end(unit, type.getModifiers()))));
        for (var each : type.getMembers()) { // a constructor under the old name would be a syntax error
          if (each instanceof MethodTree method && method.getReturnType() == null) {
            names.add(find(text, name, Math.max(start(unit, method), end(unit, method.getModifiers()))));
          }
        }
        define(unit, text, type.getMembers(), name, rows);
      } else if (member instanceof MethodTree method) {
        var isConstructor = method.getReturnType() == null;
        name = isConstructor ? owner : method.getName().toString();
        what = isConstructor ? "constructor" : method.getBody() == null ? "abstract method" : "method";
        var previous = isConstructor ? method.getModifiers() : method.getReturnType();
        names.add(find(text, name, Math.max(start, end(unit, previous))));
        var parameters = method.getParameters().stream().map(each -> List.of(start(unit, each), end(unit, each), true));
        signature = """
            {"opening": %d, "parameters": %s, "extra": "int extraArgument", "is_open": %b}"""
            .formatted(text.indexOf('(', names.get(0)) + 1, parameters.toList(),
                method.getParameters().toString().contains("..."));
      } else if (member instanceof VariableTree field
          && members.stream().filter(each -> start(unit, each) == start(unit, field)).count() == 1) {
        name = field.getName().toString();
        what = "field";
        names.add(find(text, name, Math.max(start, end(unit, field.getType()))));
      } else {
        continue;
      }
      var before = text.substring(0, start).stripTrailing();
      rows.add("""
          {"path": %s, "what": "%s", "name": "%s", "names": %s, "start": %d, "end": %d, "signature": %s}"""
          .formatted(path(unit), what, name, names,
              before.endsWith("*/") ? before.lastIndexOf("/*") : start, end, signature));
    }
  }

  int start(CompilationUnitTree unit, Tree node) {
    return (int) positions.getStartPosition(unit, node);
  }

  int end(CompilationUnitTree unit, Tree node) {
    return (int) positions.getEndPosition(unit, node);
  }

  static int find(String text, String name, int from) {
    var word = Pattern.compile("(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])").matcher(text);
    return word.find(from) ? word.start() : from;
  }

  static String path(CompilationUnitTree unit) {
    return quoted(Path.of("").toAbsolutePath().relativize(Path.of(unit.getSourceFile().toUri())).toString());
  }

  static String quoted(String text) {
    return text.chars()
        .mapToObj(each -> each < ' ' || each > '~' || each == '"' || each == '\\'
            ? "\\u%04x".formatted(each) : Character.toString(each))
        .collect(Collectors.joining("", "\"", "\""));
  }
}
