package gainsay

import (
	"bytes"
	"encoding/json"
	"reflect"
	"sort"
	"strconv"
	"strings"
)

// appendValue writes a value as gainsay reads it. Unlike encoding/json, it takes a nil slice for an empty one, a
// map to struct{} for a set, and keys of any type.
func appendValue(out []byte, value any) []byte {
	switch plain := value.(type) {
	case nil:
		return append(out, "null"...)
	case string:
		return appendString(out, plain)
	case int:
		return strconv.AppendInt(out, int64(plain), 10)
	case Move:
		out = appendString(append(out, '['), plain.Kind)
		for _, arg := range plain.Args {
			out = appendValue(append(out, ','), arg)
		}
		return append(out, ']')
	}
	return appendReflected(out, reflect.ValueOf(value))
}

var marshaler = reflect.TypeOf((*json.Marshaler)(nil)).Elem()

func appendReflected(out []byte, value reflect.Value) []byte {
	if value.NumMethod() > 0 && value.Type().Implements(marshaler) {
		return appendStandard(out, value.Interface())
	}
	switch kind := value.Kind(); {
	case kind == reflect.Bool:
		return strconv.AppendBool(out, value.Bool())
	case value.CanInt():
		return strconv.AppendInt(out, value.Int(), 10)
	case value.CanUint():
		return strconv.AppendUint(out, value.Uint(), 10)
	case value.CanFloat():
		return appendStandard(out, value.Float())
	case kind == reflect.String:
		return appendString(out, value.String())
	case kind == reflect.Interface || kind == reflect.Pointer:
		if value.IsNil() {
			return append(out, "null"...)
		}
		return appendReflected(out, value.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		out = append(out, '[')
		for at := 0; at < value.Len(); at++ {
			out = append(appendReflected(out, value.Index(at)), ',')
		}
		return closed(out, ']')
	case kind == reflect.Map:
		return appendMap(out, value)
	case kind == reflect.Struct:
		return appendStruct(out, value)
	}
	panic(misused("cannot report a %s to gainsay; use strings, integers, booleans, slices, maps and structs", value.Type()))
}

func appendMap(out []byte, value reflect.Value) []byte {
	type entry struct {
		key   []byte
		value reflect.Value
	}
	entries := make([]entry, 0, value.Len())
	for each := value.MapRange(); each.Next(); {
		entries = append(entries, entry{appendReflected(nil, each.Key()), each.Value()})
	}
	sort.Slice(entries, func(left, right int) bool { return bytes.Compare(entries[left].key, entries[right].key) < 0 })
	switch element := value.Type().Elem(); {
	case element.Kind() == reflect.Struct && element.NumField() == 0:
		out = append(out, '[')
		for _, each := range entries {
			out = append(append(out, each.key...), ',')
		}
		return closed(out, ']')
	case value.Type().Key().Kind() == reflect.String:
		out = append(out, '{')
		for _, each := range entries {
			out = append(appendReflected(append(append(out, each.key...), ':'), each.value), ',')
		}
		return closed(out, '}')
	}
	out = append(out, `{"#map":[`...)
	for _, each := range entries {
		out = append(append(append(out, '['), each.key...), ',')
		out = append(appendReflected(out, each.value), "],"...)
	}
	return append(closed(out, ']'), '}')
}

func appendStruct(out []byte, value reflect.Value) []byte {
	out = append(out, '{')
	for at := 0; at < value.NumField(); at++ {
		field := value.Type().Field(at)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = field.Name
		}
		if field.IsExported() && name != "-" {
			out = append(appendReflected(append(appendString(out, name), ':'), value.Field(at)), ',')
		}
	}
	return closed(out, '}')
}

func appendString(out []byte, text string) []byte {
	for at := 0; at < len(text); at++ {
		if char := text[at]; char < ' ' || char > '~' || char == '"' || char == '\\' {
			return appendStandard(out, text)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}

func appendStandard(out []byte, value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(misused("cannot report a value to gainsay: %v", err))
	}
	return append(out, text...)
}

// closed ends a list whose items were each followed by a comma.
func closed(out []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(out, []byte{','}), bracket)
}
