// References by go/types, for the module in the current folder: go_oracle MODULE FOLDER...
//
// Prints the files that build here, and every method with the lines on which the checker binds a name to it. Other
// modules are not loaded, so a name that depends on one is listed as unresolved.
package main

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"slices"
	"strings"
)

var module = os.Args[1]
var positions = token.NewFileSet()
var standard = importer.ForCompiler(positions, "source", nil)
var info = &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
var files = map[string]*ast.File{}

// packages holds each of the module's packages, with its tests.
type packages map[string]*types.Package

func (loaded packages) Import(name string) (*types.Package, error) {
	if !strings.Contains(strings.Split(name, "/")[0], ".") {
		return standard.Import(name)
	}
	if _, seen := loaded[name]; !seen && strings.HasPrefix(name+"/", module+"/") {
		loaded[name] = nil
		folder := path.Join(".", name[len(module):])
		if found, err := build.ImportDir(folder, 0); err == nil {
			loaded[name] = loaded.check(name, folder, append(found.GoFiles, found.TestGoFiles...))
			loaded.check(name+"_test", folder, found.XTestGoFiles)
		}
	}
	if loaded[name] == nil {
		return nil, errors.New("not loaded")
	}
	return loaded[name], nil
}

func (loaded packages) check(name, folder string, sources []string) *types.Package {
	var trees []*ast.File
	for _, source := range sources {
		tree, err := parser.ParseFile(positions, path.Join(folder, source), nil, 0)
		if err != nil {
			panic(err)
		}
		files[path.Join(folder, source)] = tree
		trees = append(trees, tree)
	}
	checked, _ := (&types.Config{Importer: loaded, Error: func(error) {}}).Check(name, positions, trees, info)
	return checked
}

func place(name *ast.Ident) []any {
	return []any{positions.Position(name.Pos()).Filename, positions.Position(name.Pos()).Line}
}

func owner(method *types.Func) types.Type {
	receiver := method.Signature().Recv().Type()
	if pointer, isPointer := receiver.(*types.Pointer); isPointer {
		return pointer.Elem()
	}
	return receiver
}

// implements says whether a call of the other method, an interface's, may run this one.
func implements(method, other *types.Func) bool {
	wanted, isInterface := owner(other).Underlying().(*types.Interface)
	return isInterface && method.Name() == other.Name() && types.Implements(types.NewPointer(owner(method)), wanted)
}

func main() {
	loaded := packages{}
	for _, folder := range os.Args[2:] {
		loaded.Import(path.Join(module, folder))
	}
	methods, references, unresolved := map[*types.Func]*ast.Ident{}, map[*types.Func][][]any{}, map[string][][]any{}
	paths := []string{}
	for source, tree := range files {
		paths = append(paths, source)
		for node := range ast.Preorder(tree) {
			if name, isName := node.(*ast.Ident); isName {
				if method, isFunction := info.Defs[name].(*types.Func); isFunction && method.Signature().Recv() != nil {
					methods[method] = name
				} else if used, isFunction := info.Uses[name].(*types.Func); isFunction {
					references[used.Origin()] = append(references[used.Origin()], place(name))
				} else if info.ObjectOf(name) == nil {
					unresolved[name.Name] = append(unresolved[name.Name], place(name))
				}
			}
		}
	}
	symbols := []map[string]any{}
	for method, name := range methods {
		named, isNamed := owner(method).(*types.Named)
		if !isNamed {
			continue
		}
		dispatched := [][]any{}
		for other := range methods {
			if implements(method, other) {
				dispatched = append(dispatched, references[other]...)
			}
		}
		symbols = append(symbols, map[string]any{
			"path":       place(name)[0],
			"line":       place(name)[1],
			"name":       named.Obj().Name() + "." + name.Name,
			"references": append([][]any{}, references[method]...),
			"dispatched": dispatched,
			"unresolved": append([][]any{}, unresolved[name.Name]...),
		})
	}
	slices.Sort(paths)
	json.NewEncoder(os.Stdout).Encode(map[string]any{"files": paths, "symbols": symbols})
}
