package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"xrepro/trace"
)

func (r *rewriter) addressSite(kind trace.Kind) trace.Site {
	return trace.Site{Kind: kind, Form: trace.Address, Bytes: uint8(r.sizes.Sizeof(types.Typ[types.Uintptr])), Key: 2}
}

// atomicOperand records the address that a 64-bit atomic operation is given.
func (r *rewriter) atomicOperand(expr ast.Expr) string {
	parent, child := r.parent(expr)
	call, isCall := parent.(*ast.CallExpr)
	if !isCall || len(call.Args) == 0 || call.Args[0] != child || pointee(r.TypeOf(expr)) == nil {
		return ""
	}
	if callee := r.object(call.Fun); !r.isFrom("sync/atomic", callee) || !strings.HasSuffix(callee.Name(), "64") {
		return ""
	}
	return r.wrap(expr, r.addressSite(trace.Call), expr.Pos())
}

// fieldAddress records where a field with 64 bits lies, as `&s.count` or `s.count.Add()` takes its address.
// The site's place is the declaration of the field whose offset is to blame.
func (r *rewriter) fieldAddress(expr ast.Expr) string {
	operand, prefix := expr, "&"
	if address, isUnary := expr.(*ast.UnaryExpr); isUnary && address.Op == token.AND {
		operand, prefix = address.X, ""
	} else if !r.isPointerReceiver(expr) {
		return ""
	}
	if r.sizes.Sizeof(types.Typ[types.Uintptr]) == 8 || !has64Bits(r.TypeOf(operand)) {
		return ""
	}
	field, isMisplaced := r.fieldToBlame(operand)
	if field == nil {
		return ""
	}
	site := r.addressSite(trace.Load)
	if isMisplaced {
		site.Role = trace.Misplaced
	}
	r.insert(expr.Pos(), " xrepro_.Value("+r.add(site, expr, field.Pos())+", "+prefix)
	return ")"
}

func (r *rewriter) isPointerReceiver(expr ast.Expr) bool {
	selector, isSelector := r.parents[len(r.parents)-1].(*ast.SelectorExpr)
	if !isSelector || selector.X != expr || !r.Types[expr].Addressable() || r.Selections[selector] == nil {
		return false
	}
	method, isMethod := r.Selections[selector].Obj().(*types.Func)
	return isMethod && pointee(method.Type().(*types.Signature).Recv().Type()) != nil
}

func has64Bits(kind types.Type) bool {
	if kind == nil {
		return false
	}
	switch kind := kind.Underlying().(type) {
	case *types.Array:
		return has64Bits(kind.Elem())
	case *types.Struct:
		for number := 0; number < kind.NumFields(); number++ {
			if has64Bits(kind.Field(number).Type()) {
				return true
			}
		}
	}
	return basicOf(kind).Kind() == types.Int64 || basicOf(kind).Kind() == types.Uint64 || basicOf(kind).Kind() == types.Float64
}

// fieldToBlame is the innermost field in `a.b.c` whose offset is no multiple of 8, or else the innermost.
func (r *rewriter) fieldToBlame(expr ast.Expr) (field *types.Var, isMisplaced bool) {
	switch expr := withoutParentheses(expr).(type) {
	case *ast.IndexExpr:
		return r.fieldToBlame(expr.X)
	case *ast.SelectorExpr:
		selection := r.Selections[expr]
		if selection == nil {
			return nil, false
		}
		field, isMisplaced = r.fieldToBlame(expr.X)
		holder := selection.Recv()
		for _, index := range selection.Index() {
			if inner := pointee(holder); inner != nil { // what came before is in other memory
				holder, isMisplaced = inner, false
			}
			layout := holder.Underlying().(*types.Struct)
			if offset, isKnown := r.offsetOf(layout, index); isKnown && offset%8 != 0 {
				field, isMisplaced = layout.Field(index), true
			} else if !isMisplaced {
				field = layout.Field(index)
			}
			holder = layout.Field(index).Type()
		}
	}
	return field, isMisplaced
}

func (r *rewriter) offsetOf(layout *types.Struct, index int) (offset int64, isKnown bool) {
	defer func() { recover() }() // go/types panics at the size of a type parameter
	var fields []*types.Var
	for number := 0; number <= index; number++ {
		fields = append(fields, layout.Field(number))
	}
	return r.sizes.Offsetsof(fields)[index], true
}
