package tabledef

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanner reads the small languages of types and terms. Keywords match in any
// case, and white space between tokens is ignored.
type scanner struct{ rest string }

const punctuation = ".,:()[]<>`\"'"

func (s *scanner) skipSpace() { s.rest = strings.TrimLeftFunc(s.rest, unicode.IsSpace) }

func (s *scanner) done() bool {
	s.skipSpace()
	return s.rest == ""
}

// symbol consumes a piece of punctuation if it comes next.
func (s *scanner) symbol(symbol string) bool {
	s.skipSpace()
	rest, ok := strings.CutPrefix(s.rest, symbol)
	s.rest = rest
	return ok
}

func (s *scanner) expect(symbol string) error {
	if s.symbol(symbol) {
		return nil
	}
	return s.unexpected(fmt.Sprintf("%q", symbol))
}

func (s *scanner) unexpected(wanted string) error {
	if s.done() {
		return fmt.Errorf("it ends where %s should follow", wanted)
	}
	return fmt.Errorf("expected %s at %.30q", wanted, s.rest)
}

// word consumes everything up to the next space or punctuation.
func (s *scanner) word() string {
	s.skipSpace()
	end := strings.IndexFunc(s.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(punctuation, r) })
	if end < 0 {
		end = len(s.rest)
	}
	word := s.rest[:end]
	s.rest = s.rest[end:]
	return word
}

// keywords consumes the words if all of them come next.
func (s *scanner) keywords(words ...string) bool {
	ahead := *s
	for _, word := range words {
		if !strings.EqualFold(ahead.word(), word) {
			return false
		}
	}
	*s = ahead
	return true
}

// quoted consumes text in one of the quotes, in which a doubled quote stands for itself.
func (s *scanner) quoted(quotes string) (text string, ok bool, err error) {
	if s.done() || strings.IndexByte(quotes, s.rest[0]) < 0 {
		return "", false, nil
	}
	quote, rest := s.rest[:1], s.rest[1:]
	var b strings.Builder
	for {
		part, after, closed := strings.Cut(rest, quote)
		if !closed {
			return "", true, fmt.Errorf("the quote %s is never closed", quote)
		}
		b.WriteString(part)
		if rest, ok = strings.CutPrefix(after, quote); !ok {
			s.rest = rest
			return b.String(), true, nil
		}
		b.WriteString(quote)
	}
}

// name consumes a bare name, or one quoted as Spark or Trino would.
func (s *scanner) name() (string, error) {
	name, quoted, err := s.quoted("`\"")
	if !quoted {
		name = s.word()
	}
	if err == nil && name == "" {
		err = s.unexpected("a name")
	}
	return name, err
}

func (s *scanner) path() (Path, error) {
	var path Path
	for {
		name, err := s.name()
		if err != nil {
			return nil, err
		}
		if path = append(path, name); !s.symbol(".") {
			return path, nil
		}
	}
}

// quoteWord quotes a name unless the scanner would read it back bare, and not as a number.
func quoteWord(name string) string {
	first, _ := utf8.DecodeRuneInString(name)
	if s := (scanner{name}); s.word() == name && !unicode.IsDigit(first) && first != '-' && first != '+' {
		return name
	}
	return backtick(name)
}

func backtick(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
