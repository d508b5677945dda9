package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"xrepro/trace"
)

var (
	givesUp       = regexp.MustCompile(`^(panic|(Error|Fatal|Panic)(f|ln)?|Fail(Now)?|Exit)$`)
	hasFixedFrame = regexp.MustCompile(`^//go:(nosplit|uintptrescapes|cgo_unsafe_args)`)
)

// walk wraps the expressions that can begin a difference, and enough others to see where one leads.
func (r *rewriter) walk(node ast.Node) {
	if r.isLeftAlone(node) {
		return
	}
	after, goesOn := "", true
	switch node := node.(type) {
	case ast.Stmt:
		after = r.statement(node)
	case ast.Expr:
		after, goesOn = r.expression(node)
	}
	r.parents = append(r.parents, node)
	ast.Inspect(node, func(child ast.Node) bool {
		if child != node && child != nil && goesOn {
			r.walk(child)
		}
		return child == node
	})
	r.parents = r.parents[:len(r.parents)-1]
	if assignment, isAssignment := node.(*ast.AssignStmt); isAssignment {
		r.noteViews(assignment)
	}
	if after != "" {
		r.insert(node.End(), after)
	}
}

func (r *rewriter) isLeftAlone(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.GenDecl:
		return node.Tok != token.VAR
	case *ast.FuncDecl:
		if node.Doc != nil {
			for _, comment := range node.Doc.List {
				if hasFixedFrame.MatchString(comment.Text) {
					return true
				}
			}
		}
		return node.Name.Name != "main" && r.isByteOrderProbe(node.Type, node.Recv, node.Body)
	case *ast.FuncLit:
		return r.isByteOrderProbe(node.Type, nil, node.Body)
	case ast.Expr:
		return r.Types[node].IsType()
	}
	return false
}

// parent is that of the node at hand, less parentheses. It comes with its child that holds the node.
func (r *rewriter) parent(node ast.Node) (parent, child ast.Node) {
	for at := len(r.parents) - 1; ; at-- {
		if _, isParentheses := r.parents[at].(*ast.ParenExpr); !isParentheses {
			return r.parents[at], node
		}
		node = r.parents[at]
	}
}

// statement gives what is to follow it.
func (r *rewriter) statement(statement ast.Stmt) string {
	switch parent := r.parents[len(r.parents)-1].(type) { // only a list has room for another statement
	case *ast.BlockStmt, *ast.CaseClause:
	case *ast.CommClause:
		if parent.Comm == statement {
			return ""
		}
	default:
		return ""
	}
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		if call, isCall := statement.X.(*ast.CallExpr); isCall {
			if callee := r.object(call.Fun); callee != nil && givesUp.MatchString(callee.Name()) {
				site := trace.Site{Kind: trace.Call, Role: trace.GivesUp}
				r.insert(call.Pos(), " xrepro_.Reach("+r.add(site, call, call.Pos())+"); ")
			}
		}
	case *ast.AssignStmt:
		target := statement.Lhs[0]
		switch statement.Tok {
		case token.ADD_ASSIGN, token.SUB_ASSIGN, token.MUL_ASSIGN, token.SHL_ASSIGN:
			text := r.text(target)
			if kind := r.TypeOf(target); isWord(kind) && !isUintptr(kind) && !strings.ContainsAny(text, "(<\n") {
				site := r.describe(trace.Arithmetic, kind, trace.Word)
				site.DeclaredPlace, site.DeclaredLine = r.declarationOf(target)
				return "; " + text + " = xrepro_.Value(" + r.add(site, statement, statement.TokPos) + ", " + text + ")"
			}
		}
	}
	return ""
}

// expression gives what is to follow it, and whether its parts are to be walked.
func (r *rewriter) expression(expr ast.Expr) (after string, goesOn bool) {
	found, isKnown := r.Types[expr]
	if _, isParentheses := expr.(*ast.ParenExpr); !isKnown || !found.IsValue() || isParentheses && found.Value == nil {
		return "", true
	}
	if found.Value != nil {
		return r.constant(expr), false
	}
	// Each of these may put a call around it, the first outermost.
	for _, wrap := range []func(ast.Expr) string{r.condition, r.atomicOperand, r.fieldAddress, r.storedValue, r.result} {
		after = wrap(expr) + after
	}
	return after, true
}

func (r *rewriter) wrap(expr ast.Expr, site trace.Site, at token.Pos) string {
	named := ""
	if r.takesTypeFromContext(expr) {
		basic, isBasic := r.TypeOf(expr).(*types.Basic)
		if !isBasic || basic.Info()&types.IsUntyped != 0 {
			return ""
		}
		named = "[" + basic.Name() + "]"
	}
	if site.Role&trace.Word != 0 {
		site.DeclaredPlace, site.DeclaredLine = r.destination(expr)
	}
	r.insert(expr.Pos(), " xrepro_.Value"+named+"("+r.add(site, expr, at)+", ")
	return ")"
}

// takesTypeFromContext is true of `1 << n`, which would become an int as an argument.
func (r *rewriter) takesTypeFromContext(expr ast.Expr) bool {
	if r.Types[expr].Value != nil {
		return true
	}
	switch expr := expr.(type) {
	case *ast.ParenExpr:
		return r.takesTypeFromContext(expr.X)
	case *ast.UnaryExpr:
		return r.takesTypeFromContext(expr.X)
	case *ast.BinaryExpr:
		isShift := expr.Op == token.SHL || expr.Op == token.SHR
		return formOf(r.TypeOf(expr)) != trace.Truth && r.takesTypeFromContext(expr.X) && (isShift || r.takesTypeFromContext(expr.Y))
	}
	return false
}

func (r *rewriter) condition(expr ast.Expr) string {
	parent, child := r.parent(expr)
	if statement, isIf := parent.(*ast.IfStmt); !isIf || statement.Cond != child {
		return ""
	}
	return r.wrap(expr, r.describe(trace.Branch, r.TypeOf(expr), 0), expr.Pos())
}

// constant records one that may depend on the platform, such as math.MaxInt or a Sizeof.
func (r *rewriter) constant(expr ast.Expr) string {
	isNamed := false
	ast.Inspect(expr, func(part ast.Node) bool {
		_, isName := part.(*ast.Ident)
		isNamed = isNamed || isName
		return !isNamed
	})
	switch parent, _ := r.parent(expr); parent.(type) {
	case *ast.CompositeLit, *ast.KeyValueExpr, *ast.CaseClause, *ast.ArrayType:
		return ""
	}
	if !isNamed || !isInteger(r.TypeOf(expr)) || r.function() == nil {
		return ""
	}
	return r.wrap(expr, r.describe(trace.Arithmetic, r.TypeOf(expr), trace.Makes), expr.Pos())
}

func (r *rewriter) result(expr ast.Expr) string {
	kind := r.TypeOf(expr)
	isWordArithmetic := isWord(kind) && !isUintptr(kind) // an address must not pass through a call as a number
	switch expr := expr.(type) {
	case *ast.BinaryExpr:
		if isWordArithmetic && (expr.Op == token.ADD || expr.Op == token.SUB || expr.Op == token.MUL || expr.Op == token.SHL) {
			return r.wrap(expr, r.describe(trace.Arithmetic, kind, trace.Word), expr.OpPos)
		}
	case *ast.UnaryExpr:
		if isWordArithmetic && (expr.Op == token.SUB || expr.Op == token.XOR) {
			return r.wrap(expr, r.describe(trace.Arithmetic, kind, trace.Word), expr.Pos())
		}
	case *ast.IndexExpr, *ast.StarExpr, *ast.SelectorExpr:
		if !isNumber(kind) || !r.isOnlyRead(expr) {
			break
		}
		if cast := r.castBehind(expr); cast.IsValid() {
			return r.wrap(expr, r.describe(trace.Load, kind, trace.Puns|trace.Reorders), cast)
		}
		if _, isField := expr.(*ast.SelectorExpr); !isField {
			return r.wrap(expr, r.describe(trace.Load, kind, 0), expr.Pos())
		}
	case *ast.CallExpr:
		if r.Types[expr.Fun].IsType() {
			return r.conversion(expr)
		}
		return r.call(expr)
	}
	return ""
}

func (r *rewriter) isOnlyRead(expr ast.Expr) bool {
	switch parent, child := r.parent(expr); parent := parent.(type) {
	case *ast.AssignStmt:
		return child.Pos() > parent.TokPos
	case *ast.RangeStmt:
		return child == parent.X
	case *ast.UnaryExpr:
		return parent.Op != token.AND
	case *ast.IncDecStmt, *ast.SelectorExpr:
		return false
	}
	return true
}
