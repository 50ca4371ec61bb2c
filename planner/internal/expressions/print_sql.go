package expressions

import (
	"strings"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// CheckSQL refuses a filter that has a term which SQL cannot spell.
func CheckSQL(e *Expr) error {
	for _, p := range e.Predicates() {
		switch t := p.Term; {
		case p.Written != nil:
		case t.Repeated:
			return fault.Unsupported("%s has no form in SQL, since it is inside a list or a map", t)
		case t.Transform.Kind == transforms.Identity || t.Transform.IsTime():
		case t.Transform.Kind != transforms.Truncate || t.Source.Kind == types.Binary:
			return fault.Unsupported("%s has no form in SQL; filter on the column itself, or plan without SQL", t)
		}
	}
	return nil
}

// ToSQL returns a condition for a WHERE clause, over the columns of schema. e
// must come from [SQL], and have passed [CheckSQL].
func ToSQL(e *Expr, schema *types.Schema, work func(cost int)) string {
	b := sqlPrinter{printer{work: work}, schema}
	b.write(e.Replace(withoutTimeTransform))
	return b.String()
}

type sqlPrinter struct {
	printer
	schema *types.Schema
}

func (b *sqlPrinter) write(e *Expr) {
	switch {
	case e.Predicate != nil:
		b.predicate(e.Predicate)
	case e.Op.isConstant():
		b.WriteString(strings.ToUpper(spellings[e.Op].text))
	default:
		// The brackets let a caller join the result with conditions of its own.
		separator := "("
		for operand := range e.operands() {
			b.WriteString(separator)
			b.write(operand)
			separator = " " + spellings[e.Op].text + " "
		}
		b.WriteByte(')')
	}
}

func (b *sqlPrinter) predicate(p *Predicate) {
	b.work(tokenCost)
	if p.Written != nil {
		b.WriteString("(" + p.Written.text(p.Op, false) + ")")
		return
	}
	term := b.term(p.Term)
	switch p.Op {
	case IsNull, NotNull:
		b.WriteString(term + " " + spellings[p.Op].text)
	case IsNaN:
		b.WriteString(term + " = " + sqlCast("NaN", p.Term.Type))
	case NotNaN:
		b.WriteString(term + " IS DISTINCT FROM " + sqlCast("NaN", p.Term.Type))
	case StartsWith:
		b.WriteString(term + " LIKE " + sqlPrefix(p.Values[0].Bytes()))
	case NotStartsWith:
		b.WriteString(term + " NOT LIKE " + sqlPrefix(p.Values[0].Bytes()))
	case In, NotIn:
		separator := term + " " + spellings[p.Op].text + " ("
		for _, v := range p.Values {
			b.work(tokenCost)
			b.WriteString(separator + sqlLiteral(p.Term.Type, v))
			separator = ", "
		}
		b.WriteByte(')')
	case NotEq:
		b.WriteString(term + " <> " + sqlLiteral(p.Term.Type, p.Values[0]))
	default:
		b.WriteString(term + " " + spellings[p.Op].text + " " + sqlLiteral(p.Term.Type, p.Values[0]))
	}
}

func (b *sqlPrinter) term(t *Term) string {
	name := sqlName(b.schema.ByID(t.ID))
	if t.Transform.Kind != transforms.Truncate {
		return name
	}
	width := types.Of(types.Long).Format(types.Integer(t.Transform.Param))
	switch t.Source.Kind {
	case types.String:
		return "SUBSTRING(" + name + " FROM 1 FOR " + width + ")"
	case types.Decimal:
		// The width counts the smallest unit, and may have more digits than the column.
		wide := &types.Type{Kind: types.Decimal, Precision: 38, Scale: t.Source.Scale}
		unit, _ := decimal(width, 0)
		width = sqlLiteral(wide, unit)
	default:
		// Rounding down may leave the column's range.
		name = "CAST(" + name + " AS DECIMAL(38, 0))"
	}
	return "(" + name + " - (" + name + " % " + width + " + " + width + ") % " + width + ")"
}

func sqlName(c *types.Column) string {
	name := `"` + strings.ReplaceAll(c.Name, `"`, `""`) + `"`
	if c.Parent == nil {
		return name
	}
	return sqlName(c.Parent) + "." + name
}

func sqlLiteral(t *types.Type, v types.Value) string {
	text := t.Format(v)
	switch kind := t.Kind; {
	case kind == types.Boolean:
		return strings.ToUpper(text)
	case kind == types.Int || kind == types.Long:
		return text
	case kind == types.String:
		return sqlString(text)
	case kind == types.Binary || kind == types.Fixed:
		return "from_hex('" + text + "')" // DuckDB takes the standard's X'00' for text.
	case kind == types.Date || kind.IsTimestamp():
		return sqlCast(strings.Replace(strings.TrimPrefix(text, "+"), "T", " ", 1), t)
	}
	return sqlCast(text, t)
}

var sqlTypes = map[types.Kind]string{
	types.Float: "REAL", types.Double: "DOUBLE PRECISION",
	types.TimestampTz: "TIMESTAMP WITH TIME ZONE", types.TimestampTzNs: "TIMESTAMPTZ_NS",
}

func sqlCast(text string, t *types.Type) string {
	name, respelled := sqlTypes[t.Kind]
	if !respelled {
		name = strings.ToUpper(t.String())
	}
	return "CAST('" + text + "' AS " + name + ")"
}

// sqlString keeps NUL out of the text, since many parsers end there.
func sqlString(s string) string {
	quoted := "'" + strings.ReplaceAll(s, "'", "''") + "'"
	if !strings.Contains(s, "\x00") {
		return quoted
	}
	return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
}

// sqlPrefix returns a pattern. Its escape is not a backslash, which some dialects take for their own.
func sqlPrefix(prefix string) string {
	for _, special := range []string{"!", "%", "_"} {
		prefix = strings.ReplaceAll(prefix, special, "!"+special)
	}
	return sqlString(prefix+"%") + " ESCAPE '!'"
}
