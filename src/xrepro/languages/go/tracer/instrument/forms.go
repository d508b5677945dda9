package main

import (
	"go/types"

	"xrepro/trace"
)

var errorType = types.Universe.Lookup("error").Type()

func (r *rewriter) describe(kind trace.Kind, of types.Type, role trace.Role) trace.Site {
	site := trace.Site{Kind: kind, Form: formOf(of), Role: role}
	if site.Form == trace.Truth {
		site.Bytes = 1
	} else if isNumber(of) && basicOf(of).Info()&types.IsUntyped == 0 {
		site.Bytes = uint8(r.sizes.Sizeof(of))
	}
	return site
}

func basicOf(kind types.Type) *types.Basic {
	if kind != nil {
		if basic, isBasic := kind.Underlying().(*types.Basic); isBasic {
			return basic
		}
	}
	return types.Typ[types.Invalid]
}

func formOf(kind types.Type) trace.Form {
	switch info := basicOf(kind).Info(); {
	case kind == nil:
		return trace.Nothing
	case info&types.IsUnsigned != 0:
		return trace.Unsigned
	case info&types.IsInteger != 0:
		return trace.Signed
	case info&types.IsFloat != 0:
		return trace.Float
	case info&types.IsBoolean != 0:
		return trace.Truth
	case info&types.IsString != 0, types.Identical(kind.Underlying(), types.NewSlice(types.Typ[types.Byte])):
		return trace.Text
	case types.Identical(kind, errorType):
		return trace.Error
	}
	return trace.Nothing
}

func isInteger(kind types.Type) bool { return basicOf(kind).Info()&types.IsInteger != 0 }
func isNumber(kind types.Type) bool  { return isInteger(kind) || formOf(kind) == trace.Float }
func isUintptr(kind types.Type) bool { return basicOf(kind).Kind() == types.Uintptr }

func isWord(kind types.Type) bool {
	return basicOf(kind).Kind() == types.Int || basicOf(kind).Kind() == types.Uint || isUintptr(kind)
}

// pointee is nil for a type that is no pointer.
func pointee(kind types.Type) types.Type {
	if kind != nil {
		if pointer, isPointer := kind.Underlying().(*types.Pointer); isPointer {
			return pointer.Elem()
		}
	}
	return nil
}
