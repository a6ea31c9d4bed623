// Errors by go/types, for the module in the current folder: go_checker FILE...
//
// checkers.py has the protocol. Other modules are not loaded, so what depends on one goes unchecked.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

var module string
var positions = token.NewFileSet()
var standard = importer.ForCompiler(positions, "source", nil)
var folders = map[string]*build.Package{}
var trees = map[string]*ast.File{}
var aboutArguments = regexp.MustCompile(`arguments in call to|in argument to|in call to`)

// run is one check of all the module's packages, each with its tests.
type run struct {
	loaded map[string]*types.Package
	errors []object
}

func (r *run) Import(name string) (*types.Package, error) {
	found := folders[name]
	if found == nil && !strings.Contains(strings.Split(name, "/")[0], ".") {
		return standard.Import(name)
	}
	if _, seen := r.loaded[name]; !seen && found != nil {
		r.loaded[name] = nil
		r.loaded[name] = r.check(name, found.Dir, slices.Concat(found.GoFiles, found.TestGoFiles))
	}
	if r.loaded[name] == nil {
		return nil, errors.New("not loaded")
	}
	return r.loaded[name], nil
}

func (r *run) check(name, folder string, sources []string) *types.Package {
	var files []*ast.File
	for _, source := range sources {
		files = append(files, trees[path.Join(folder, source)])
	}
	checked, _ := (&types.Config{Importer: r, Error: r.note}).Check(name, positions, files, nil)
	return checked
}

func (r *run) note(err error) {
	problem := err.(types.Error)
	at := positions.PositionFor(problem.Pos, false)
	if trees[at.Filename] == nil || strings.HasPrefix(problem.Msg, "\t") { // a tab continues the previous error
		return
	}
	first, last := at.Line, at.Line
	if aboutArguments.MatchString(problem.Msg) {
		for node := range ast.Preorder(trees[at.Filename]) {
			call, isCall := node.(*ast.CallExpr)
			if isCall && call.Lparen < problem.Pos && problem.Pos <= call.Rparen &&
				strings.Contains(problem.Msg, " to "+types.ExprString(call.Fun)) {
				first, last = line(call.Lparen), line(call.Rparen)
			}
		}
	}
	code := strconv.Itoa(int(reflect.ValueOf(problem).FieldByName("go116code").Int()))
	r.errors = append(r.errors, object{
		"path": at.Filename, "line": at.Line, "first": first, "last": last, "code": code, "message": problem.Msg,
	})
}

func check() []object {
	r := &run{map[string]*types.Package{}, []object{}}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		r.Import(name)
		r.check(name+"_test", folders[name].Dir, folders[name].XTestGoFiles)
	}
	return r.errors
}

func line(at token.Pos) int   { return positions.PositionFor(at, false).Line }
func offset(at token.Pos) int { return positions.PositionFor(at, false).Offset }

func parse(source string) (err error) {
	trees[source], err = parser.ParseFile(positions, source, nil, parser.ParseComments|parser.SkipObjectResolution)
	return err
}

func signature(list *ast.FieldList) object {
	parameters, extra, isOpen := [][]any{}, "extraArgument int", false
	for _, field := range list.List {
		start := field.Pos()
		for index, name := range field.Names {
			if start = name.Pos(); index < len(field.Names)-1 {
				parameters = append(parameters, []any{offset(start), offset(name.End()), true})
			}
		}
		// The `b int` of `a, b int` holds the type of both.
		parameters = append(parameters, []any{offset(start), offset(field.End()), len(field.Names) < 2})
		if field.Names == nil {
			extra = "int"
		}
		_, isOpen = field.Type.(*ast.Ellipsis)
	}
	return object{"opening": offset(list.Opening) + 1, "parameters": parameters, "extra": extra, "is_open": isOpen}
}

func definitions(source string) (found []object) {
	add := func(what string, names []*ast.Ident, whole ast.Node, doc *ast.CommentGroup, function *ast.FuncType) {
		if len(names) != 1 || names[0].Name == "_" {
			return
		}
		each := object{"path": source, "what": what, "name": names[0].Name, "names": []int{offset(names[0].Pos())},
			"start": offset(whole.Pos()), "end": offset(whole.End())}
		if doc != nil {
			each["start"] = offset(doc.Pos())
		}
		if function != nil {
			each["signature"] = signature(function.Params)
		}
		found = append(found, each)
	}
	for _, declaration := range trees[source].Decls {
		switch node := declaration.(type) {
		case *ast.FuncDecl:
			what := "function"
			if node.Recv != nil {
				what = "method"
			}
			add(what, []*ast.Ident{node.Name}, node, node.Doc, node.Type)
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				addSpec := func(names []*ast.Ident, doc *ast.CommentGroup) {
					if node.Lparen.IsValid() {
						add(node.Tok.String(), names, spec, doc, nil)
					} else {
						add(node.Tok.String(), names, node, node.Doc, nil)
					}
				}
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					addSpec(spec.Names, spec.Doc)
				case *ast.TypeSpec:
					addSpec([]*ast.Ident{spec.Name}, spec.Doc)
					switch body := spec.Type.(type) {
					case *ast.StructType:
						for _, field := range body.Fields.List {
							add("field", field.Names, field, field.Doc, nil)
						}
					case *ast.InterfaceType:
						for _, field := range body.Methods.List {
							function, _ := field.Type.(*ast.FuncType)
							add("interface method", field.Names, field, field.Doc, function)
						}
					}
				}
			}
		}
	}
	return found
}

func main() {
	manifest, _ := os.ReadFile("go.mod")
	module = string(regexp.MustCompile(`(?m)^module (\S+)`).FindSubmatch(manifest)[1])
	files, defined := []string{}, []object{}
	for _, source := range os.Args[1:] {
		folder := path.Dir(source)
		if found, err := build.ImportDir(folder, 0); err == nil && folders[path.Join(module, folder)] == nil {
			folders[path.Join(module, folder)] = found
			for _, name := range slices.Concat(found.GoFiles, found.TestGoFiles, found.XTestGoFiles) {
				parse(path.Join(folder, name))
				files, defined = append(files, path.Join(folder, name)), append(defined, definitions(path.Join(folder, name))...)
			}
		}
	}
	output := json.NewEncoder(os.Stdout)
	output.Encode(object{"files": files, "definitions": defined, "errors": check()})
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		source, _, _ := strings.Cut(input.Text(), "\t")
		original := trees[source]
		if parse(source) == nil {
			output.Encode(check())
		} else {
			output.Encode(nil)
		}
		trees[source] = original
	}
}
