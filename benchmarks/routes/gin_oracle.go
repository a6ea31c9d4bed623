// Replays the calls that some files make on a Gin router against the real one, with stand-ins for their handlers.
// So the application need not be built. Every branch is taken.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"net/http"
	"os"
	"reflect"
	"strconv"

	"github.com/gin-gonic/gin"
)

var engine = gin.New()
var routers = map[string]reflect.Value{}
var handler = gin.HandlerFunc(func(*gin.Context) {})

func text(node ast.Expr) string {
	value, _ := strconv.Unquote(types.ExprString(node))
	return value
}

// evaluate gives the router that an expression stands for, or no value.
func evaluate(node ast.Expr) (none reflect.Value) {
	if types.ExprString(node) == "gin.New()" {
		return reflect.ValueOf(engine)
	}
	call, isCall := node.(*ast.CallExpr)
	if !isCall {
		return routers[types.ExprString(node)]
	}
	member, isMember := call.Fun.(*ast.SelectorExpr)
	if !isMember {
		return none
	}
	receiver := evaluate(member.X)
	if !receiver.IsValid() {
		return none
	}
	routes := receiver.Interface().(gin.IRoutes)
	switch name := member.Sel.Name; name {
	case "Use":
		return receiver
	case "Match": // newer than Debian's Gin
		for _, method := range call.Args[0].(*ast.CompositeLit).Elts {
			routes.Handle(text(method), text(call.Args[1]), handler)
		}
	case "StaticFS":
		routes.StaticFS(text(call.Args[0]), http.Dir("."))
	case "Group", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "Any":
		return receiver.MethodByName(name).Call([]reflect.Value{reflect.ValueOf(text(call.Args[0])), reflect.ValueOf(handler)})[0]
	}
	return none
}

func visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.Field:
		if len(node.Names) == 1 && types.ExprString(node.Type) == "*gin.Engine" {
			routers[node.Names[0].Name] = reflect.ValueOf(engine)
		}
	case *ast.AssignStmt:
		routers[types.ExprString(node.Lhs[0])] = evaluate(node.Rhs[0])
	case *ast.ExprStmt:
		evaluate(node.X)
	}
	return true
}

func main() {
	gin.SetMode(gin.ReleaseMode)
	for _, path := range os.Args[1:] {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			panic(err)
		}
		ast.Inspect(file, visit)
	}
	rows := [][]string{}
	for _, route := range engine.Routes() {
		rows = append(rows, []string{route.Method, route.Path, ""})
	}
	json.NewEncoder(os.Stdout).Encode(rows)
}
