// Prints, as JSON, the fields of every struct in one release of the Kubernetes API modules.
//
// It parses their source instead of importing them, so one program serves every release and nothing large is compiled.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// The folders of each module that hold API types.
var packages = map[string]string{
	"k8s.io/api":                     "*/v*",
	"k8s.io/apiextensions-apiserver": "pkg/apis/apiextensions/v1",
	"k8s.io/apimachinery":            "pkg/apis/meta/v1",
	"k8s.io/kube-aggregator":         "pkg/apis/apiregistration/v1",
}

// Types with an encoding of their own, which the table knows by their bare names.
var special = []string{
	"ExtraValue", "FieldsV1", "IntOrString", "JSON", "JSONSchemaPropsOrArray", "JSONSchemaPropsOrBool",
	"JSONSchemaPropsOrStringArray", "MicroTime", "Quantity", "RawExtension", "Time", "Verbs",
}

type field struct {
	Name   string `json:"name"`   // Empty for an inlined struct.
	Number int    `json:"number"` // Zero if protobuf does not carry it.
	Type   string `json:"type"`
	Omit   string `json:"omit"` // omitzero, omitempty or empty.
}

// A declaration is a type, with what it takes to resolve the names in it.
type declaration struct {
	ast.Expr
	pkg     string
	imports map[string]string
}

var declarations = map[string]declaration{}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run main.go v0.34.0")
	}
	for module, folders := range packages {
		for _, file := range must(filepath.Glob(filepath.Join(download(module, os.Args[1]), folders, "*.go"))) {
			if !strings.Contains(filepath.Base(file), "generated") && !strings.HasSuffix(file, "_test.go") {
				declare(file)
			}
		}
	}
	structs := map[string][]field{}
	for name, declared := range declarations {
		if definition, ok := declared.Expr.(*ast.StructType); ok {
			structs[name] = declared.fields(definition)
		}
	}
	must(os.Stdout.Write(must(json.Marshal(structs))))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func download(module, version string) string {
	output, err := exec.Command("go", "mod", "download", "-json", module+"@"+version).Output()
	var result struct{ Dir string }
	if err != nil || json.Unmarshal(output, &result) != nil {
		log.Fatalf("downloading %s@%s: %v\n%s", module, version, err, output)
	}
	return result.Dir
}

// packageName turns k8s.io/api/core/v1 into core.v1.
func packageName(folder string) string {
	return path.Base(path.Dir(folder)) + "." + path.Base(folder)
}

func declare(file string) {
	source := must(parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution))
	pkg, imports := packageName(filepath.ToSlash(filepath.Dir(file))), map[string]string{}
	for _, spec := range source.Imports {
		folder := must(strconv.Unquote(spec.Path.Value))
		alias := path.Base(folder)
		if spec.Name != nil {
			alias = spec.Name.Name
		}
		imports[alias] = packageName(folder)
	}
	ast.Inspect(source, func(node ast.Node) bool {
		if spec, ok := node.(*ast.TypeSpec); ok {
			declarations[pkg+"."+spec.Name.Name] = declaration{spec.Type, pkg, imports}
		}
		_, function := node.(*ast.FuncDecl)
		return !function
	})
}

func (d declaration) fields(definition *ast.StructType) []field {
	fields := []field{}
	for _, member := range definition.Fields.List {
		var tag reflect.StructTag
		if member.Tag != nil {
			tag = reflect.StructTag(must(strconv.Unquote(member.Tag.Value)))
		}
		options := strings.Split(tag.Get("json"), ",")
		if options[0] == "-" || options[0] == "" && len(member.Names) > 0 {
			continue
		}
		result := field{Name: options[0], Type: d.spell(member.Type)}
		if wire := strings.Split(tag.Get("protobuf"), ","); len(wire) > 1 {
			result.Number = must(strconv.Atoi(wire[1]))
		}
		for _, omit := range []string{"omitempty", "omitzero"} {
			if slices.Contains(options[1:], omit) {
				result.Omit = omit
			}
		}
		fields = append(fields, result)
	}
	return fields
}

// spell writes a type in terms of structs, special types and Go's own.
func (d declaration) spell(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.StarExpr:
		return "*" + d.spell(e.X)
	case *ast.MapType:
		return "{}" + d.spell(e.Value)
	case *ast.ArrayType:
		if items := d.spell(e.Elt); items != "byte" {
			return "[]" + items
		}
		return "bytes"
	case *ast.SelectorExpr:
		return spellNamed(d.imports[types.ExprString(e.X)], e.Sel.Name)
	case *ast.Ident:
		if e.IsExported() {
			return spellNamed(d.pkg, e.Name)
		}
	}
	return types.ExprString(expression)
}

func spellNamed(pkg, name string) string {
	if slices.Contains(special, name) {
		return name
	}
	if pkg == "pkg.types" { // UID and NodeName.
		return "string"
	}
	declared, known := declarations[pkg+"."+name]
	if _, isStruct := declared.Expr.(*ast.StructType); isStruct || !known {
		return pkg + "." + name
	}
	return declared.spell(declared.Expr)
}
