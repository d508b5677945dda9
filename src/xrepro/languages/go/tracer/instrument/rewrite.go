package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"sort"
	"strings"

	"xrepro/trace"
)

const importTrace = `; import xrepro_ "xrepro/trace"`

// A rewriter only inserts text, and never a line, so that stacks and messages keep their places.
type rewriter struct {
	types.Info
	path     string // the package's
	fileSet  *token.FileSet
	sizes    types.Sizes
	sites    []trace.Site
	views    map[types.Object]token.Pos // the variables that hold a cast to other units, and its place
	source   []byte                     // the rest is of the file at hand
	inserted []insertion
	parents  []ast.Node
}

type insertion struct {
	offset int
	text   string
}

// rewrite gives the files to compile in place of a package's own.
func rewrite(path string, names []string, importList, folder string) ([]string, error) {
	r := &rewriter{path: path, fileSet: token.NewFileSet(), sizes: types.SizesFor("gc", os.Getenv("GOARCH"))}
	r.Types, r.Uses = map[ast.Expr]types.TypeAndValue{}, map[*ast.Ident]types.Object{}
	r.Selections = map[*ast.SelectorExpr]*types.Selection{}
	r.Defs, r.views = map[*ast.Ident]types.Object{}, map[types.Object]token.Pos{}
	var files []*ast.File
	for _, name := range names {
		whole, _ := filepath.Abs(name)
		file, err := parser.ParseFile(r.fileSet, whole, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	// Errors are the compiler's to report. An expression without a type is left as it is.
	config := types.Config{Importer: importsIn(importList, r.fileSet), Sizes: r.sizes, Error: func(error) {}}
	config.Check(path, r.fileSet, files, &r.Info)

	// The table comes first, or the variables that use it would be set later than before.
	result := []string{filepath.Join(folder, "xrepro_sites.go")}
	for number, file := range files {
		name := r.fileSet.File(file.Package).Name()
		text, err := r.rewriteFile(file, name)
		if text != nil {
			name = filepath.Join(folder, fmt.Sprintf("xrepro_%d.go", number))
			err = os.WriteFile(name, text, 0o644)
		}
		if err != nil {
			return nil, err
		}
		result = append(result, name)
	}
	return result, os.WriteFile(result[0], r.table(files[0].Name.Name), 0o644)
}

func importsIn(list string, fileSet *token.FileSet) types.Importer {
	text, _ := os.ReadFile(list)
	entries := map[string]string{}
	for _, line := range strings.Split(string(text), "\n") {
		name, value, _ := strings.Cut(line, "=")
		entries[name] = value
	}
	return renaming{entries, importer.ForCompiler(fileSet, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(entries["packagefile "+path])
	})}
}

type renaming struct {
	entries map[string]string
	types.Importer
}

func (r renaming) Import(path string) (*types.Package, error) {
	if other := r.entries["importmap "+path]; other != "" {
		path = other
	}
	return r.Importer.Import(path)
}

// rewriteFile gives nil for a file with nothing to record.
func (r *rewriter) rewriteFile(file *ast.File, name string) (_ []byte, err error) {
	if strings.HasPrefix(filepath.Base(name), "_") { // go and cgo wrote it
		return nil, nil
	}
	if r.source, err = os.ReadFile(name); err != nil {
		return nil, err
	}
	r.inserted = nil
	r.insert(file.Name.End(), importTrace)
	if r.walk(file); len(r.inserted) == 1 {
		return nil, nil
	}
	sort.SliceStable(r.inserted, func(i, j int) bool { return r.inserted[i].offset < r.inserted[j].offset })
	text, done := bytes.NewBufferString("//line "+name+":1:1\n"), 0
	for _, each := range r.inserted {
		text.Write(r.source[done:each.offset])
		text.WriteString(each.text)
		done = each.offset
	}
	text.Write(r.source[done:])
	return text.Bytes(), nil
}

func (r *rewriter) table(name string) []byte {
	text := bytes.NewBufferString("package " + name + importTrace + "\nvar xrepro_sites = [...]xrepro_.Site{\n")
	for _, site := range r.sites {
		fmt.Fprintf(text, "{Key: %d, Place: %q, Line: %d, Kind: %d, Form: %d, Bytes: %d, Role: %d, DeclaredPlace: %q, DeclaredLine: %d},\n",
			site.Key, site.Place, site.Line, site.Kind, site.Form, site.Bytes, site.Role, site.DeclaredPlace, site.DeclaredLine)
	}
	return append(text.Bytes(), "}\n"...)
}

func (r *rewriter) offset(at token.Pos) int { return r.fileSet.File(at).Offset(at) }

func (r *rewriter) text(node ast.Node) string {
	return string(r.source[r.offset(node.Pos()):r.offset(node.End())])
}

func (r *rewriter) insert(at token.Pos, text string) {
	r.inserted = append(r.inserted, insertion{r.offset(at), text})
}

// add puts a site in the table, and gives the code that refers to it. `at` is the place that it is reported as.
func (r *rewriter) add(site trace.Site, node ast.Node, at token.Pos) string {
	start, end, key := r.fileSet.Position(node.Pos()), r.fileSet.Position(node.End()), fnv.New64a()
	// The folders of two builds may differ. A key that is given tells two sites of one node apart.
	fmt.Fprint(key, r.path, filepath.Base(start.Filename), start.Line, start.Column, end.Line, end.Column, site.Kind, site.Key)
	site.Key = key.Sum64()
	site.Place, site.Line = r.place(at)
	r.sites = append(r.sites, site)
	return fmt.Sprintf("&xrepro_sites[%d]", len(r.sites)-1)
}

func (r *rewriter) place(at token.Pos) (string, uint32) {
	position, name := r.fileSet.Position(at), ""
	if function := r.function(); function != nil && function.Pos() <= at && at < function.End() {
		name = function.Name.Name
		if function.Recv != nil && len(function.Recv.List) == 1 {
			receiver, _, _ := strings.Cut(strings.Trim(r.text(function.Recv.List[0].Type), "*()"), "[")
			name = receiver + "." + name
		}
		name = r.parents[0].(*ast.File).Name.Name + "." + name
	}
	return position.Filename + "\t" + name, uint32(position.Line)
}

// function is the declared one that the walk is in, if any.
func (r *rewriter) function() *ast.FuncDecl {
	if len(r.parents) < 2 {
		return nil
	}
	function, _ := r.parents[1].(*ast.FuncDecl)
	return function
}
