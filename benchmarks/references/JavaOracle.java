// References by javac: java -cp LIBRARIES JavaOracle.java ROOT FILE...
//
// Prints every method of a named class, with the lines on which javac binds a name to it. Errors from a missing library
// are ignored; a name that they leave unbound, or whose overload they leave open, is listed as unresolved.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.ToolProvider;

public class JavaOracle extends TreePathScanner<Void, Void> {
  record Place(String path, long line) {
    @Override
    public String toString() {
      return "[\"%s\", %d]".formatted(path, line);
    }
  }

  final Map<ExecutableElement, Place> methods = new LinkedHashMap<>();
  final Map<Element, List<Place>> references = new HashMap<>();
  final Map<String, List<Place>> unresolved = new HashMap<>();
  Trees trees;
  CompilationUnitTree unit;
  String path;
  String text;

  public static void main(String[] arguments) throws Exception {
    var root = Path.of(arguments[0]);
    var compiler = ToolProvider.getSystemJavaCompiler();
    var sources = Stream.of(arguments).skip(1).map(root::resolve).toList();
    var files = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(sources);
    var options = List.of("-proc:none", "-encoding", "UTF-8", "-XDshould-stop.ifError=ATTR", "-XDshould-stop.ifNoError=ATTR");
    var task = (JavacTask) compiler.getTask(null, null, problem -> {}, options, null, files);
    var units = task.parse();
    task.analyze();

    var oracle = new JavaOracle();
    oracle.trees = Trees.instance(task);
    for (var unit : units) {
      oracle.unit = unit;
      oracle.path = root.relativize(Path.of(unit.getSourceFile().toUri())).toString();
      oracle.text = unit.getSourceFile().getCharContent(true).toString();
      oracle.scan(unit, null);
    }
    var rows = new ArrayList<String>();
    oracle.methods.forEach((method, place) -> {
      var owner = (TypeElement) method.getEnclosingElement();
      var dispatched = oracle.methods.keySet().stream()
          .filter(other -> task.getElements().overrides(method, other, owner))
          .flatMap(other -> oracle.references.getOrDefault(other, List.of()).stream());
      rows.add("""
          {"path": "%s", "line": %d, "name": "%s.%s", "references": %s, "dispatched": %s, "unresolved": %s}"""
          .formatted(place.path, place.line, owner.getSimpleName(), method.getSimpleName(),
              oracle.references.getOrDefault(method, List.of()), dispatched.toList(),
              oracle.unresolved.getOrDefault(method.getSimpleName().toString(), List.of())));
    });
    System.out.println(rows);
  }

  @Override
  public Void visitMethod(MethodTree node, Void none) {
    if (node.getReturnType() != null
        && trees.getElement(getCurrentPath()) instanceof ExecutableElement method
        && ((TypeElement) method.getEnclosingElement()).getNestingKind() != NestingKind.ANONYMOUS) {
      var name = Pattern.compile(Pattern.quote(node.getName().toString()) + "\\s*\\(").matcher(text);
      if (end(node.getReturnType()) >= 0 && name.find((int) end(node.getReturnType()))) {
        methods.put(method, place(name.start()));
      }
    }
    return super.visitMethod(node, none);
  }

  @Override
  public Void visitIdentifier(IdentifierTree node, Void none) {
    note(node, node.getName());
    return null;
  }

  @Override
  public Void visitMemberSelect(MemberSelectTree node, Void none) {
    note(node, node.getIdentifier());
    return super.visitMemberSelect(node, none);
  }

  @Override
  public Void visitMemberReference(MemberReferenceTree node, Void none) {
    note(node, node.getName());
    return super.visitMemberReference(node, none);
  }

  /** A static import names every overload. */
  @Override
  public Void visitImport(ImportTree node, Void none) {
    if (node.isStatic() && node.getQualifiedIdentifier() instanceof MemberSelectTree name) {
      var owner = trees.getElement(TreePath.getPath(unit, name.getExpression()));
      for (var member : owner == null ? List.<Element>of() : owner.getEnclosedElements()) {
        if (member.getSimpleName().equals(name.getIdentifier()) && member.getModifiers().contains(Modifier.STATIC)) {
          references.computeIfAbsent(member, key -> new ArrayList<>()).add(place(end(name) - 1));
        }
      }
    }
    return null;
  }

  void note(Tree node, Name name) {
    if (end(node) < 0) {
      return; // the compiler wrote it, as it does the `value` of `@Since(1.0)`
    }
    var element = trees.getElement(getCurrentPath());
    if (element == null || element.asType().getKind() == TypeKind.ERROR || hasUnknownArgument(node)) {
      unresolved.computeIfAbsent(name.toString(), key -> new ArrayList<>()).add(place(end(node) - 1));
    } else {
      references.computeIfAbsent(element, key -> new ArrayList<>()).add(place(end(node) - 1));
    }
  }

  boolean hasUnknownArgument(Tree node) {
    var parent = getCurrentPath().getParentPath();
    return parent.getLeaf() instanceof MethodInvocationTree call
        && call.getMethodSelect() == node
        && call.getArguments().stream()
            .map(argument -> trees.getTypeMirror(new TreePath(parent, argument)))
            .anyMatch(type -> type != null && type.getKind() == TypeKind.ERROR);
  }

  long end(Tree node) {
    return trees.getSourcePositions().getEndPosition(unit, node);
  }

  Place place(long offset) {
    return new Place(path, unit.getLineMap().getLineNumber(offset));
  }
}
