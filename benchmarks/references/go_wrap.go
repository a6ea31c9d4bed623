// Wraps Go files, as gofmt alone never does: go_wrap WIDTH FILE...
//
// On a longer line, each argument, parameter and element gets a line of its own, and so does each link of a chain of
// calls. Then gofmt lays the file out.
package main

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"strconv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wrapped(source []byte, width int) []byte {
	positions := token.NewFileSet()
	tree := must(parser.ParseFile(positions, "", source, 0))
	file, lines := positions.File(tree.Pos()), bytes.Split(source, []byte("\n"))
	line := func(at token.Pos) int { return file.PositionFor(at, false).Line }
	isLong := func(from, to token.Pos) bool { return line(from) == line(to) && len(lines[line(from)-1]) > width }
	inserted := map[int]string{}
	ast.Inspect(tree, func(node ast.Node) bool {
		var items []token.Pos
		var closing token.Pos
		switch node := node.(type) {
		case *ast.CallExpr:
			items, closing = starts(node.Args), node.Rparen
		case *ast.CompositeLit:
			items, closing = starts(node.Elts), node.Rbrace
		case *ast.FuncType:
			items, closing = starts(node.Params.List), node.Params.Closing
		case *ast.SelectorExpr:
			if _, isChain := node.X.(*ast.CallExpr); isChain && isLong(node.X.End(), node.Sel.Pos()) {
				items = []token.Pos{node.Sel.Pos()}
			}
		}
		if len(items) > 0 && (!closing.IsValid() || isLong(items[0], closing)) {
			for _, item := range items {
				inserted[file.Offset(item)] = "\n"
			}
			if closing.IsValid() && source[file.Offset(closing)-1] != ',' {
				inserted[file.Offset(closing)] = ",\n"
			}
		}
		return true
	})
	var result []byte
	for offset, character := range source {
		result = append(append(result, inserted[offset]...), character)
	}
	return must(format.Source(result))
}

func starts[T ast.Node](nodes []T) (found []token.Pos) {
	for _, node := range nodes {
		found = append(found, node.Pos())
	}
	return found
}

func main() {
	for _, path := range os.Args[2:] {
		must(0, os.WriteFile(path, wrapped(must(os.ReadFile(path)), must(strconv.Atoi(os.Args[1]))), 0o644))
	}
}
