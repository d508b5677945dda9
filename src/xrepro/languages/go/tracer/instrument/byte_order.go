package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"xrepro/trace"
)

// The units of memory that is not all numbers of one size.
const (
	notData = 0
	mixed   = -1
	unknown = -2
)

const longestProbe = 20 // lines

var isNative = regexp.MustCompile(`(?i)native|host`)

// unit is the size of the numbers that a type's memory holds.
func (r *rewriter) unit(kind types.Type) int64 {
	if kind == nil {
		return notData
	}
	if name := kind.String(); name == "reflect.SliceHeader" || name == "reflect.StringHeader" || formOf(kind) == trace.Text {
		return 1
	}
	switch kind := kind.Underlying().(type) {
	case *types.Array:
		return r.unit(kind.Elem())
	case *types.Slice:
		return r.unit(kind.Elem())
	case *types.Struct:
		return mixed
	}
	if isNumber(kind) {
		return r.sizes.Sizeof(kind)
	}
	return notData
}

// isPun is true of a cast from unsafe.Pointer whose units may not be those of the memory.
func (r *rewriter) isPun(expr ast.Expr) bool {
	cast, isCall := withoutParentheses(expr).(*ast.CallExpr)
	if !isCall || !r.Types[cast.Fun].IsType() || pointee(r.TypeOf(cast)) == nil {
		return false
	}
	if basicOf(r.TypeOf(cast.Args[0])).Kind() != types.UnsafePointer {
		return false
	}
	to, from := r.unit(pointee(r.TypeOf(cast))), int64(unknown)
	ast.Inspect(cast.Args[0], func(node ast.Node) bool {
		if call, isCall := node.(*ast.CallExpr); isCall && from == unknown && r.Types[call.Fun].IsType() {
			if memory := pointee(r.TypeOf(call.Args[0])); memory != nil {
				from = r.unit(memory)
			}
		}
		return from == unknown
	})
	return to != from && to != notData && from != notData && (to != mixed || from != unknown)
}

// isAccessedAtOnce is true of a cast in `*(*uint32)(p)`, where the number itself can be recorded.
func (r *rewriter) isAccessedAtOnce(cast ast.Expr) bool {
	parent, _ := r.parent(cast)
	access, isAccess := parent.(*ast.StarExpr)
	if !isAccess || !isNumber(r.TypeOf(access)) {
		return false
	}
	whole := r.parents
	defer func() { r.parents = whole }()
	for r.parents[len(r.parents)-1] != parent {
		r.parents = r.parents[:len(r.parents)-1]
	}
	r.parents = r.parents[:len(r.parents)-1]
	statement, isAssignment := r.parents[len(r.parents)-1].(*ast.AssignStmt)
	return r.isOnlyRead(access) || isAssignment && statement.Tok == token.ASSIGN && r.Types[statement.Rhs[0]].Value == nil
}

// castBehind is the place of the cast to other units that an expression reaches its memory through, if any.
func (r *rewriter) castBehind(expr ast.Expr) token.Pos {
	switch expr := withoutParentheses(expr).(type) {
	case *ast.Ident:
		return r.views[r.Uses[expr]]
	case *ast.StarExpr:
		return r.castBehind(expr.X)
	case *ast.IndexExpr:
		return r.castBehind(expr.X)
	case *ast.SliceExpr:
		return r.castBehind(expr.X)
	case *ast.SelectorExpr:
		if r.unit(r.TypeOf(expr.X)) == mixed || r.unit(pointee(r.TypeOf(expr.X))) == mixed {
			return r.castBehind(expr.X)
		}
	case *ast.CallExpr:
		if r.isPun(expr) {
			return expr.Pos()
		} else if r.text(expr.Fun) == "unsafe.Slice" {
			return r.castBehind(expr.Args[0])
		}
	}
	return token.NoPos
}

// noteViews keeps the variables that now point into such memory.
func (r *rewriter) noteViews(assignment *ast.AssignStmt) {
	for number, value := range assignment.Rhs {
		if name, isName := assignment.Lhs[number].(*ast.Ident); isName && r.ObjectOf(name) != nil {
			if _, isSlice := r.ObjectOf(name).Type().Underlying().(*types.Slice); isSlice || pointee(r.TypeOf(value)) != nil {
				r.views[r.ObjectOf(name)] = r.castBehind(value)
			}
		}
	}
}

// roleOfByteOrder is for the methods of encoding/binary. An order is the machine's if its name says so.
func (r *rewriter) roleOfByteOrder(call *ast.CallExpr, prefix string) trace.Role {
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	if !isMethod || !r.isFrom("encoding/binary", r.object(method)) || !strings.HasPrefix(method.Sel.Name, prefix) {
		return 0
	}
	if isNative.MatchString(r.text(method.X)) {
		return trace.Puns | trace.Reorders
	}
	return trace.Reorders
}

// storedValue records a number that is written in the machine's byte order.
func (r *rewriter) storedValue(expr ast.Expr) string {
	role, at := trace.Role(0), expr.Pos()
	switch parent, child := r.parent(expr); parent := parent.(type) {
	case *ast.AssignStmt:
		for number, value := range parent.Rhs {
			if value == child && parent.Tok == token.ASSIGN && r.castBehind(parent.Lhs[number]).IsValid() {
				role, at = trace.Puns|trace.Reorders, r.castBehind(parent.Lhs[number])
			}
		}
	case *ast.CallExpr:
		if len(parent.Args) == 2 && parent.Args[1] == child {
			role = r.roleOfByteOrder(parent, "PutUint") | r.roleOfByteOrder(parent, "AppendUint")
		}
	}
	if role&trace.Puns == 0 || !isNumber(r.TypeOf(expr)) {
		return ""
	}
	return r.wrap(expr, r.describe(trace.Store, r.TypeOf(expr), role), at)
}

// isByteOrderProbe is true of a short function that takes nothing, and casts a variable of its own to choose by it.
func (r *rewriter) isByteOrderProbe(signature *ast.FuncType, receiver *ast.FieldList, body *ast.BlockStmt) bool {
	if body == nil || receiver != nil || signature.Params.NumFields() > 0 {
		return false
	}
	castsItsOwn, compares := false, false
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SwitchStmt:
			compares = true
		case *ast.BinaryExpr:
			compares = compares || node.Op == token.EQL || node.Op == token.NEQ
		case *ast.CallExpr:
			if r.isPun(node) {
				ast.Inspect(node, func(part ast.Node) bool {
					if address, isUnary := part.(*ast.UnaryExpr); isUnary && address.Op == token.AND {
						variable := r.object(address.X)
						castsItsOwn = castsItsOwn || variable != nil && body.Pos() < variable.Pos() && variable.Pos() < body.End()
					}
					return true
				})
			}
		}
		return true
	})
	return castsItsOwn && compares && strings.Count(r.text(body), "\n") <= longestProbe
}

func withoutParentheses(expr ast.Expr) ast.Expr {
	if inner, isParentheses := expr.(*ast.ParenExpr); isParentheses {
		return withoutParentheses(inner.X)
	}
	return expr
}
