package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"xrepro/trace"
)

// What these give differs from run to run, but too seldom for two passing runs to show it.
var unsteady = regexp.MustCompile(`^(time|runtime(/.*)?|(math|crypto)/rand(/v2)?|hash/maphash|testing|os|path/filepath)$`)

// These refuse a number that an int cannot hold.
var readsNumbers = regexp.MustCompile(`^(strconv|fmt|flag|database/sql|encoding/(json(/v2)?|xml|gob|asn1))$`)

func (r *rewriter) conversion(call *ast.CallExpr) string {
	to, from := r.TypeOf(call), r.TypeOf(call.Args[0])
	role := trace.Role(0)
	if isWord(to) {
		role = trace.Word
	}
	switch {
	case isInteger(to) && formOf(from) == trace.Float:
		site := r.describe(trace.Conversion, to, role|trace.Makes)
		r.insert(call.Pos(), " xrepro_.Convert[")
		r.insert(call.Fun.End(), "]")
		r.insert(call.Lparen+1, r.add(site, call, call.Pos())+", ")
	case isWord(to) && isInteger(from) && !isUintptr(from):
		return r.wrap(call, r.describe(trace.Conversion, to, role), call.Pos())
	case r.isPun(call) && !r.isAccessedAtOnce(call):
		return r.wrap(call, trace.Site{Kind: trace.Conversion, Role: trace.Puns}, call.Pos())
	}
	return ""
}

func (r *rewriter) call(call *ast.CallExpr) string {
	switch parent, _ := r.parent(call); parent.(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return ""
	}
	callee := r.object(call.Fun)
	if r.Types[call.Fun].IsBuiltin() {
		return ""
	}
	isStandard := callee != nil && callee.Pkg() != nil && strings.HasPrefix(r.fileSet.Position(callee.Pos()).Filename, "$GOROOT")
	describe := func(kind types.Type) (trace.Site, bool) {
		site := r.describe(trace.Call, kind, r.roleOfByteOrder(call, "Uint"))
		switch {
		case site.Form == trace.Nothing || isUintptr(kind):
			return site, false
		case isStandard && site.Form == trace.Error && callee.Name() != "New" && callee.Name() != "Errorf":
			site.Role |= trace.Makes
			if readsNumbers.MatchString(callee.Pkg().Path()) {
				site.Role |= trace.Word
			}
		case isStandard && unsteady.MatchString(callee.Pkg().Path()):
			return site, false
		case isStandard && isWord(kind):
			site.Role |= trace.Word
		}
		return site, true
	}
	results, hasSeveral := r.TypeOf(call).(*types.Tuple)
	if !hasSeveral {
		if site, isRecorded := describe(r.TypeOf(call)); isRecorded {
			return r.wrap(call, site, call.Lparen)
		}
	} else if results.Len() == 2 {
		sites := []string{"nil", "nil"}
		for number := range sites {
			if site, isRecorded := describe(results.At(number).Type()); isRecorded {
				site.Key = uint64(number)
				sites[number] = r.add(site, call, call.Lparen)
			}
		}
		if sites[0] != sites[1] {
			r.insert(call.Pos(), " xrepro_.Both(")
			return ").Values(" + strings.Join(sites, ", ") + ")"
		}
	}
	return ""
}

// object is what a name, a selector or an element of either refers to.
func (r *rewriter) object(expr ast.Expr) types.Object {
	switch expr := expr.(type) {
	case *ast.Ident:
		return r.Uses[expr]
	case *ast.SelectorExpr:
		return r.Uses[expr.Sel]
	case *ast.ParenExpr:
		return r.object(expr.X)
	case *ast.IndexExpr:
		return r.object(expr.X)
	}
	return nil
}

func (r *rewriter) isFrom(path string, callee types.Object) bool {
	return callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == path
}

func (r *rewriter) declarationOf(expr ast.Expr) (string, uint32) {
	if variable, isVariable := r.object(expr).(*types.Var); isVariable {
		return r.place(variable.Pos())
	}
	return "", 0
}

// destination is the declaration that gives the value its type: of what it is assigned to, passed as or returned as.
func (r *rewriter) destination(expr ast.Expr) (string, uint32) {
	switch parent, child := r.parent(expr); parent := parent.(type) {
	case *ast.AssignStmt:
		for number, value := range parent.Rhs {
			if value == child {
				return r.declarationOf(parent.Lhs[number])
			}
		}
	case *ast.KeyValueExpr:
		if field, isVariable := r.object(parent.Key).(*types.Var); isVariable && field.IsField() {
			return r.place(field.Pos())
		}
	case *ast.CallExpr:
		if function, isFunction := r.object(parent.Fun).(*types.Func); isFunction {
			return r.place(function.Pos())
		}
	case *ast.ReturnStmt:
		for at := len(r.parents) - 1; at > 0; at-- {
			switch function := r.parents[at].(type) {
			case *ast.FuncDecl, *ast.FuncLit:
				return r.place(function.Pos())
			}
		}
	}
	return "", 0
}
